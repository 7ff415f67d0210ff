import streamlit as st
from widgets import choose_view, persist_as, render_figure, render_query, start_page

from geolect.figures import demographics

MISSING_MONTHS_MESSAGE = (
    "This needs dates and languages: a date column in the corpus, or months in language_counts."
)

study = start_page(
    "Representativeness",
    "Whom the corpus speaks for: which countries give more or less text than their people would, and "
    "whether their mix of languages changed. Blank countries have no data.",
    "demographics",
)
match choose_view("World", "Demographics", "Months", "Balanced sample"):
    case "World":
        measure = st.radio(
            "Show",
            demographics.WORLD_MAPS,
            format_func=str.capitalize,
            horizontal=True,
            **persist_as("measure"),
        )
        if measure == "diversity":
            st.caption(
                "The Herfindahl–Hirschman index (HHI) is the chance that two texts of a country are "
                "in the same language. Lower is more diverse."
            )
        if len(study.query_rows(demographics.WORLD_MAPS[measure][1])):
            render_figure(study, f"world_{measure}", demographics.draw_world_map(study, measure))
        TABLE_QUERIES = {
            "volume": "from corpus_volumes",
            "bias": """
                select name, corpus_share, population_share, population_ratio,
                    internet_user_share, gdp_share, note
                from production_bias
            """,
            "diversity": "from language_diversity",
            "change": "from diversity_changes",
        }
        render_query(
            study,
            f"{measure}_by_country",
            TABLE_QUERIES[measure],
            empty_message=MISSING_MONTHS_MESSAGE
            if measure == "change"
            else "This needs texts whose language is known.",
        )
    case "Demographics":
        factor = st.radio(
            "Against",
            demographics.FACTORS,
            format_func=lambda name: demographics.FACTORS[name][1],
            horizontal=True,
            **persist_as("factor"),
        )
        render_figure(
            study, f"text_against_{factor}", demographics.draw_factor_scatterplot(study, factor)
        )
        empty_message = "There are too few countries for a correlation."
        render_query(
            study, "bias_correlations", "from bias_correlations", empty_message=empty_message
        )
    case "Months" if study.has_rows("diversity_changes"):
        query = """
            select country_code, name from diversity_changes join production_bias using (country_code)
            order by q_value nulls last, p_value, name
        """
        country_names = dict(study.query_rows(query).to_numpy())
        country = st.selectbox(
            "Country, the clearest changes first",
            country_names,
            format_func=country_names.__getitem__,
            **persist_as("country"),
        )
        render_figure(
            study, f"months_{country}", demographics.draw_monthly_diversity(study, country)
        )
        query = "from diversity_changes where country_code = $1"
        render_query(study, f"diversity_change_{country}", query, country)
    case "Months":
        st.text(MISSING_MONTHS_MESSAGE)
    case _:
        st.caption(
            "What each country gives to a sample in which text follows population, or speakers."
        )
        render_query(
            study,
            "balanced_sample",
            "from balanced_sample",
            empty_message="This needs texts, and not counts alone.",
        )
