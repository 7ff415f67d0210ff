import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from corpora import CHANGE_TYPES, CONSTANT_COUNTRY, INCOMPLETE_COUNTRY
from geolect.demo.counts import PLANTED_EFFECTS
from support import query_frame, query_scalar, read_seed, read_summary, run_geolect


def test_a_study_of_counts_is_not_labelled_synthetic(counts_study):
    assert "synthetic" not in read_summary(counts_study)


def test_the_chapters_hhis(counts_study):
    diversity = query_frame(
        counts_study, "from language_diversity where month = '2017-01-01' order by country_code"
    )
    assert list(diversity.hhi) == pytest.approx([0.207, 0.356, 0.852], abs=0.003)
    assert query_scalar(counts_study, "select count(*) from documents") == 0


def test_the_tests_equal_scipys_and_the_estimates_statsmodels(counts_study):
    changes = query_frame(
        counts_study, "from diversity_changes where p_value is not null"
    ).set_index("country_code")
    months = query_frame(
        counts_study,
        "select *, year(month) as year, month(month) as m from language_diversity where m between 3 and 8",
    )
    for code in changes.index[::20]:
        country_months, actual = months[months.country_code == code], changes.loc[code]
        hhi_by_year = dict(list(country_months.groupby("year").unbiased_hhi))
        assert actual.p_value == pytest.approx(
            stats.ttest_ind(hhi_by_year[2020], hhi_by_year[2019]).pvalue, abs=1e-8
        )
        assert actual.baseline_p_value == pytest.approx(
            stats.ttest_ind(hhi_by_year[2019], hhi_by_year[2018]).pvalue, abs=1e-8
        )
        fit = smf.ols(
            "unbiased_hhi ~ C(m) + year + is_event",
            country_months.assign(is_event=(country_months.year == 2020) * 1),
        ).fit()
        assert actual.did_estimate == pytest.approx(fit.params.is_event, abs=1e-7)
        assert (actual.did_low <= 0 <= actual.did_high) == (actual.did_p_value >= 0.05)
    assert list(changes.q_value) == pytest.approx(
        list(stats.false_discovery_control(changes.change_p_value)), abs=1e-9
    )


def test_planted_changes_get_their_verdicts(counts_study):
    changes = query_frame(counts_study, "from diversity_changes").set_index("country_code")
    shares = changes.verdict.groupby(pd.Series(CHANGE_TYPES)).value_counts(normalize=True)
    assert shares["shock"].filter(["new", "stronger than before"]).sum() >= 0.95
    assert shares["trend", "existing trend"] >= 0.9
    assert min(shares["volume", "no change"], shares["none", "no change"]) >= 0.95
    assert list(changes.verdict[[INCOMPLETE_COUNTRY, CONSTANT_COUNTRY]]) == ["can't tell"] * 2
    assert (
        "missing" in changes.reason[INCOMPLETE_COUNTRY]
        and "does not vary" in changes.reason[CONSTANT_COUNTRY]
    )
    assert not query_scalar(
        counts_study, "select bool_or(isnan(p_value) or isnan(did_estimate)) from diversity_changes"
    )


def test_correlations_equal_scipys(counts_study):
    bias = query_frame(
        counts_study,
        "from production_bias where country_code not in ('US', 'CN', 'IN') and gdp is not null",
    )
    actual = query_frame(
        counts_study, "from bias_correlations where factor = 'gdp' and is_without_outliers"
    ).iloc[0]
    expected = stats.pearsonr(bias.adjusted_volume, bias.gdp)
    assert actual.pearson == pytest.approx(expected.statistic)
    assert actual.p_value >= expected.pvalue - 1e-9


def test_the_demo_keeps_namibia_and_norway_and_finds_its_shocks(demo):
    changes = query_frame(
        demo, "from diversity_changes join production_bias using (country_code)"
    ).set_index("country_code")
    assert set(changes.index[changes.verdict == "new"]) == {
        code for code, change_type in PLANTED_EFFECTS.items() if change_type == "shock"
    }
    assert list(changes.world_region[["NA", "NO"]]) == ["Africa, Southern", "Europe, West"]
    assert changes.population[["NA", "NO"]].between(2e6, 7e6).all()
    assert read_seed("countries").world_region.nunique() == 16


def test_other_areas_can_use_the_balanced_sample(tmp_path):
    options = [
        "--set",
        "use_balanced_sample=true",
        "--set",
        "balanced_words=90000",
        "--set",
        "embedding_methods=counts",
    ]
    run_geolect("build", "--only", "words,demographics", *options, cwd=tmp_path)
    db = tmp_path / "geolect.duckdb"
    sample = query_frame(db, "from balanced_sample").set_index("country_code")
    assert (sample.sampled_words - sample.target_words).between(0, 40).all()
    assert sample.sampled_words["DE"] > 8 * sample.sampled_words["AT"]
    assert (
        query_scalar(db, "select sum(word_count) from word_frequencies")
        == sample.sampled_words.sum()
    )


def test_short_texts_world_shares_and_speakers(tmp_path):
    long_text = "The children walked home from school through the rain on day"
    texts = [f"{long_text} {index}" for index in range(200)] + [
        f"Hola amigo {index}" for index in range(100)
    ]
    posts = [(country, text) for country in ("IN", "NZ") for text in texts]
    pd.DataFrame(posts, columns=["country", "text"]).to_csv(tmp_path / "posts.csv", index=False)
    (tmp_path / "speakers.csv").write_text('country,speakers\nIndia,"12,000"\nNZ,4000\nGB,9\n')
    options = ["--only", "demographics", "--set", "demographics=speakers.csv"]
    run_geolect("build", "posts.csv", *options, cwd=tmp_path)
    db = tmp_path / "geolect.duckdb"
    assert (
        query_frame(db, "select hhi, count from language_diversity").values.tolist()
        == [[1, 200]] * 2
    )
    assert 0.17 < query_scalar(db, "select max(population_share) from production_bias") < 0.19
    sample = query_frame(db, "from balanced_sample")
    assert list(sample.population_share) == [0.75, 0.25] and set(sample.weighted_by) == {"speakers"}
