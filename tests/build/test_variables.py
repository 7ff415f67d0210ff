"""The demo's planted variables, sound shift and change between generations."""

import pytest
from sklearn.metrics import adjusted_rand_score

import geolect as api
from geolect.demo.posts import load_demo_towns
from support import query_frame, query_scalar


def get_region(demo, town):
    query = "select cluster from dialect_regions join places using (place_id) where k = 6"
    return query_scalar(demo, f"{query} and name = '{town}'")


def test_planted_variables_are_found_without_being_listed(demo):
    variables = query_frame(
        demo, "select list(form) as forms from intermediate.int_found_forms group by variable_id"
    )
    sets = [set(forms) for forms in variables.forms]
    assert {"rundstück", "schrippe", "brötchen", "weckle", "semmel", "weggli"} in sets
    assert {"garten", "jarten"} in sets
    assert not {"heute", "keller", "kaufen", "mutter"} & set().union(*sets)


def test_the_sound_shift_is_the_one_correspondence_and_draws_its_border(demo):
    [correspondence] = query_frame(demo, "from correspondences").itertuples()
    assert (correspondence.label, correspondence.context) == ("g ~ j", "at the start of a word")
    shifted_places = query_frame(
        demo, "from correspondence_shares join places using (place_id) where right_count > 0"
    )
    assert set(shifted_places.name) == set(load_demo_towns().query("region == 'east'").place)
    region, other_region = sorted([get_region(demo, "Berlin"), get_region(demo, "Hamburg")])
    border_filter = f"where k = 6 and cluster = {region} and other_cluster = {other_region}"
    features = query_frame(demo, f"from border_features {border_filter} order by rank")
    assert features.kind[0] == "correspondence"
    pairs = {frozenset(pair) for pair in zip(features.form, features.other_form, strict=True)}
    assert {"schrippe", "rundstück"} in pairs and {"sonnabend", "samstag"} not in pairs
    assert query_scalar(
        demo, f"select strength > 5 * strength_within_regions from borders {border_filter}"
    )


def test_a_users_set_has_the_same_shares_in_both_tables(demo):
    query = """
        from variant_shares as listed
        join variables on name = variant_set
        join variable_shares as joined on joined.variable_id = variables.variable_id and form = word
            and joined.place_id = listed.place_id
        select listed.share as listed, joined.share as joined, listed.share_low = joined.share_low as same
    """
    shares = query_frame(demo, query)
    assert len(shares) > 1000 and shares.listed.equals(shares.joined) and shares.same.all()
    assert query_scalar(demo, "select bool_and(contains(lower(example), form)) from variable_forms")


def test_only_the_greeting_differs_by_age(demo):
    [difference] = query_frame(demo, "from group_differences").itertuples()
    assert (difference.group_name, difference.form) == ("young", "moin")
    assert difference.difference == pytest.approx(0.3 * 5 / 6, abs=0.06)
    regions = query_frame(
        demo,
        "from group_regions join dialect_regions as overall using (k, place_id) select group_regions.cluster = overall.cluster as same where k = 6",
    )
    assert len(regions) == 120 and regions.same.all()


def test_map_agreement_equals_scikit_learns(demo):
    maps = query_frame(
        demo,
        "from place_clusters where algorithm = 'ward_refined' and not is_retrofitted and k = 9",
    )
    maps = maps.pivot(index="place_id", columns="method", values="cluster")
    agreements = query_frame(
        demo, "from map_agreement where k = 9 and 'geography' not in (method, other_method)"
    )
    assert len(agreements) == 12
    for pair in agreements.itertuples():
        assert pair.adjusted_rand == pytest.approx(
            adjusted_rand_score(maps[pair.method], maps[pair.other_method])
        )
    assert (
        query_scalar(
            demo,
            "select adjusted_rand from map_agreement where (k, method, other_method) = (6, 'counts', 'variables')",
        )
        == 1
    )


def test_construction_frequencies_equal_a_parse_of_the_place(demo):
    matches = api.parse(
        demo, query_frame(demo, "from documents where place_id = 7").text
    ).construction_id.value_counts()
    frequencies = query_frame(
        demo, "from construction_frequencies where place_id = 7 and grammar = 'association'"
    )
    assert (
        dict(zip(frequencies.construction_id, frequencies.match_count, strict=True))
        == matches.to_dict()
    )
    swiss_constructions = query_frame(
        demo, f"from regional_constructions where k = 6 and cluster = {get_region(demo, 'Bern')}"
    )
    assert swiss_constructions.pattern.str.contains("nöd|weggli|huere|plaudern").any()


def test_the_concordance_takes_phrases_and_wildcards(demo):
    texts = query_frame(demo, "select words from documents").words
    assert len(api.concordance(demo, "Ich bin")) == texts.str.count(r"\bich bin\b").sum() > 0
    assert set(api.concordance(demo, "*arten").hit) == {"garten", "jarten", "karten"}
    assert set(api.concordance(demo, "im * gehockt").hit.str.split().str.len()) == {3}
