"""The wording of the findings of the area demographics."""

import pandas as pd

from geolect.study.findings.wording import (
    Figures,
    Wordings,
    format_count,
)
from geolect.study.queries import Study


def _format_countries(figures: Figures) -> str:
    line = f"countries: {figures['country_count']}"
    if (share := figures["population_share"]) is not None:
        line += f", with {share:.1%} of the world's people"
    if count := figures["adjusted_count"]:
        line += f", {count} of them adjusted for missing months"
    if count := figures["incomplete_count"]:
        line += f", {count} of them lacking figures; see production_bias.note"
    return line


def _format_correlations(figures: Figures) -> str:
    if not figures["correlations"]:
        return "no correlations: they need four countries"
    factors = (f"{row['factor']} at {row['pearson']:.2f}" for row in figures["correlations"])
    return f"without outliers, volume correlates with {', '.join(factors)}"


def _format_changes(figures: Figures) -> str:
    if not (counts := figures["country_counts"]):
        return "no changes were tested: that needs dates and languages"
    return "changes in diversity: " + ", ".join(f"{key} {counts[key]}" for key in sorted(counts))


WORDINGS: Wordings = {
    "countries": _format_countries,
    "correlations": _format_correlations,
    "changes": _format_changes,
    "rejections": "{row_count:,} of language_counts rejected: {reason}; see rejected_counts",
}


def format_headline(study: Study) -> str:
    """Return the main result in full sentences."""
    rows = study.query_rows("from production_bias where volume > 0 order by volume desc, name")
    if rows.empty or pd.isna(rows.population_share[0]):
        return ""
    top_country = rows.iloc[0]
    return (
        f"Of {format_count(len(rows), 'country', 'countries')}, "
        f"{top_country['name']} has the most text: "
        f"{top_country.corpus_share:.1%} of it, "
        f"with {top_country.population_share:.2%} of the world's people."
    )
