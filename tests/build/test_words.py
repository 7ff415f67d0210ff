import numpy as np
import pandas as pd
import pytest
from esda import G_Local, Moran
from libpysal.weights import W
from scipy import stats
from sklearn.metrics.pairwise import cosine_similarity
from statsmodels.stats.proportion import proportion_confint

import geolect as api
from geolect.demo.posts import REGIONS, VARIANTS
from geolect.geography.neighbours import find_neighbourhoods
from geolect.geography.sphere import compute_place_points
from support import query_frame, query_scalar, run_geolect

SWISS_CLUSTER_QUERY = "(select cluster from dialect_regions join places using (place_id) where k = 6 and name = 'Bern')"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("word", ["moin", "weggli", "heute"])
def test_morans_i_and_gi_star_equal_esdas(demo, word):
    hotspots = query_frame(demo, f"from word_hotspots where word = '{word}' order by place_id")
    neighbour_indices = find_neighbourhoods(
        compute_place_points(query_frame(demo, "from places order by place_id"))
    )
    weights = dict(enumerate(neighbour_indices[:, 1:].tolist()))
    moran = Moran(hotspots.usage_ratio, W(weights), permutations=0)
    local_g = G_Local(hotspots.usage_ratio, W(weights), transform="B", star=True, permutations=0)
    assert query_scalar(
        demo, f"select morans_i from word_autocorrelation where word = '{word}'"
    ) == pytest.approx(moran.I)
    assert list(hotspots.gi_star) == pytest.approx(list(local_g.Zs))
    assert list(hotspots.q_value) == pytest.approx(
        list(stats.false_discovery_control(hotspots.p_value))
    )
    assert (
        hotspots.p_value >= 2 * stats.norm.sf(hotspots.gi_star.clip(lower=0)) * (1 - 1e-6)
    ).all()


def test_planted_variants_are_their_regions_words_and_prototypes(demo):
    planted_words = {
        forms.split()[list(REGIONS).index("switzerland")] for forms in VARIANTS.values()
    }
    regional_words = query_frame(
        demo, f"from regional_words where k = 6 and cluster = {SWISS_CLUSTER_QUERY} order by rank"
    )
    assert planted_words <= set(regional_words.word[:20])
    assert "heute" not in set(regional_words.word)
    prototypes = query_frame(
        demo,
        f"from cluster_prototypes where method = 'counts' and k = 6 and cluster = {SWISS_CLUSTER_QUERY}",
    )
    assert len(planted_words & set(prototypes.word)) >= 5
    hotspot_query = (
        "select list(distinct country_code) from word_hotspots join places using (place_id)"
    )
    assert query_scalar(demo, f"{hotspot_query} where is_hot and word = 'nöd'") == ["CH"]


def test_similar_places_equal_scikit_learns_cosines(demo):
    places = query_frame(
        demo,
        "from place_embeddings where method = 'counts' and not is_retrofitted order by place_id",
    )
    cosines = pd.Series(cosine_similarity(np.stack(places.vector))[0], places.place_id).nlargest(
        11
    )[1:]
    similar_places = query_frame(
        demo, "from similar_places where method = 'counts' and place_id = 1 order by rank"
    )
    assert list(similar_places.other_place_id) == list(cosines.index)
    assert list(similar_places.similarity) == pytest.approx(list(cosines), abs=1e-5)


def test_concordance_hits_equal_the_counts(demo):
    count_query = "select sum(word_count) from word_frequencies join places using (place_id) where word = 'nöd'"
    assert len(api.concordance(demo, "NÖD")) == query_scalar(demo, count_query)
    assert len(api.concordance(demo, "nöd", place="zurich")) == query_scalar(
        demo, f"{count_query} and name = 'Zürich'"
    )
    assert len(api.concordance(demo, "nöd", region="ch02")) == query_scalar(
        demo, f"{count_query} and region_code = 'CH02'"
    )
    swiss_hits = api.concordance(
        demo, "nöd", k=6, cluster=query_scalar(demo, f"select {SWISS_CLUSTER_QUERY}")
    )
    assert len(swiss_hits) == query_scalar(demo, f"{count_query} and country_code = 'CH'")
    line = swiss_hits.iloc[0]
    assert line.before + line.hit + line.after in query_scalar(
        demo, f"select text from documents where document_id = {line.document_id}"
    )
    assert api.concordance(demo, "absent").empty
    assert len(run_geolect("concordance", "--db", demo, "Moin", "--limit", 3).splitlines()) == 4
    assert "Did you mean 'Bern'" in run_geolect(
        "concordance", "--db", demo, "a", "--place", "Berm", expect_failure=True
    )


def test_shuffled_text_has_hardly_any_hot_spots(shuffled_study):
    autocorrelation = query_frame(shuffled_study, "from word_autocorrelation")
    assert len(autocorrelation) > 200
    assert (autocorrelation.hot_place_count > 0).mean() <= 0.05


def test_one_authors_thousand_repeats_make_no_regional_word(shuffled_study):
    assert (
        query_scalar(
            shuffled_study, "select max(word_count) from word_frequencies where word = 'quark'"
        )
        >= 1000
    )
    assert query_frame(shuffled_study, "from regional_words where word = 'quark'").empty
    assert (
        query_scalar(
            shuffled_study, "select hot_place_count from word_autocorrelation where word = 'quark'"
        )
        == 0
    )


def test_shares_have_wilson_intervals_and_no_data_is_not_zero(shuffled_study):
    shares = query_frame(
        shuffled_study, "from variant_shares join places using (place_id)"
    ).set_index(["name", "word"])
    assert list(shares.loc["Bern"].share[["gäu", "gell", "ne"]]) == pytest.approx([2 / 3, 1 / 3, 0])
    interval = shares.loc[("Bern", "gäu"), ["share_low", "share_high"]]
    assert list(interval) == pytest.approx(proportion_confint(4, 6, method="wilson"))
    assert shares.loc["Kiel", ["share", "share_low", "share_high"]].isna().all(axis=None)


def test_one_authors_repeats_do_not_mask_a_word_that_is_regional_elsewhere(shuffled_study):
    hotspots = query_frame(
        shuffled_study,
        "from word_hotspots join places using (place_id) where is_hot and word = 'topfen'",
    )
    assert (hotspots.country_code == "AT").sum() >= 8
