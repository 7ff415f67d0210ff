"""The public functions on arrays and DataFrames: references, planted answers and null data."""

import doctest
import inspect
import re
import unicodedata
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import geolect
from doc_pages import extract_code_blocks
from geolect.errors import InputError
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points
from geolect.runtime.paths import PROJECT_DIRECTORY

FUNCTION_NAMES = [name for name, module in geolect._LAZY_IMPORTS.items() if ".api." in module]
PLACES = pd.DataFrame(
    np.random.default_rng(0).uniform([0, 0], [2, 2], (40, 2)), columns=["latitude", "longitude"]
).rename(index="site {}".format)
IS_NORTH = (PLACES.latitude > 1).to_numpy()
WORDS = np.array(
    list(map("".join, np.random.default_rng(0).choice(list("bdgklmnaeiou"), (200, 6))))
)
ANSWERS = pd.DataFrame({"house": ["hus", "haus"]})
TEXTS = PLACES.assign(text="moin")


def run_doctest(source, name):
    test = doctest.DocTestParser().get_doctest(source, {}, name, name, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_docstring_examples(name):
    run_doctest(inspect.getdoc(getattr(geolect, name)), name)


def test_manual_examples():
    page = PROJECT_DIRECTORY / "docs/library.md"
    run_doctest("\n".join(extract_code_blocks("pycon", [page])), page.name)
    assert all(f"`{name}(" in page.read_text() for name in FUNCTION_NAMES)


@pytest.mark.parametrize(
    "name",
    [
        *FUNCTION_NAMES,
        "classify",
        "locate",
        "parse",
        "load_classifier",
        "load_geolocator",
        "load_parser",
    ],
)
def test_every_parameter_is_documented(name):
    function = getattr(geolect, name)
    documented_names = re.findall(r"^(\w+) : ", inspect.getdoc(function), re.M)
    assert documented_names == list(inspect.signature(function).parameters)
    assert name in geolect.__all__ and name in dir(geolect)


def compute_levenshtein(form, other_form):
    row = list(range(len(other_form) + 1))
    for i, letter in enumerate(form, 1):
        previous_row, row = row, [i]
        for j, other_letter in enumerate(other_form):
            row.append(
                min(row[j] + 1, previous_row[j + 1] + 1, previous_row[j] + (letter != other_letter))
            )
    return row[-1] / max(len(form), len(other_form))


@pytest.mark.parametrize(
    ("options", "metric"),
    [({"segment_costs": "plain"}, compute_levenshtein), ({"distance": "categorical"}, str.__ne__)],
)
def test_survey_distances_equal_a_naive_mean_over_shared_items(options, metric):
    forms = ["ſ𝔞b", "ab" * 40, "ba" * 33, "b", "a b", None]
    table = np.random.default_rng(0).choice(forms, (6, 12))
    expected = [
        [
            np.mean([metric(*pair) for pair in zip(row, other_row, strict=True) if all(pair)])
            for other_row in table
        ]
        for row in table
    ]
    distances = geolect.compute_survey_distances(pd.DataFrame(table), **options)
    np.testing.assert_allclose(distances, expected, atol=1e-6)


def test_survey_cells_may_be_lists_codes_blank_or_decomposed():
    cells = ["hüs", unicodedata.normalize("NFD", " hüs "), ["hüs", "hüs", "hüs", "x"], " ", 1, 1.0]
    answers = pd.DataFrame({"house": cells}, index=list("aabcde"))
    distances = geolect.compute_survey_distances(answers, distance="categorical").to_numpy()
    np.testing.assert_allclose(distances[0], [0, 0, 0.25, np.nan, 1, 1])
    assert distances[4, 5] == 0


@pytest.mark.parametrize(("effect", "bounds"), [(0, (-0.2, 0.2)), (0.3, (0.8, 1))])
def test_survey_regions_follow_a_planted_border_and_only_that(effect, bounds):
    """An index of 0.8 allows 2 of the 40 places to follow their neighbours across the border."""
    is_shifted = np.random.default_rng(0).random((40, 100)) < 0.35 + effect * IS_NORTH[:, None]
    answers = pd.DataFrame(np.where(is_shifted, "maken", "maxən"), PLACES.index)
    vectors = geolect.embed_distances(geolect.compute_survey_distances(answers))
    regions = geolect.cluster_places(vectors, PLACES[::-1], max_k=4)
    assert list(regions.index) == list(PLACES.index)
    assert [set(regions[k]) for k in regions] == [{1, 2}, {1, 2, 3}, {1, 2, 3, 4}]
    assert bounds[0] <= adjusted_rand_score(IS_NORTH, regions[2]) <= bounds[1]


def test_constrained_clusters_equal_scikit_learns():
    vectors, coordinates = np.random.default_rng(0).normal(size=(40, 4)), PLACES.to_numpy()
    graph = build_neighbour_graph(compute_place_points(PLACES))
    regions = geolect.cluster_places(vectors, coordinates, max_k=6, algorithm="ward_neighbours")
    for k in regions:
        expected = AgglomerativeClustering(k, connectivity=graph).fit_predict(vectors)
        assert adjusted_rand_score(regions[k], expected) == 1


def test_retrofitting_reaches_the_fixed_point_and_matches_regions_by_index():
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 2)), list("abcde"))
    regions = pd.Series({"e": None, "d": "y", "c": "x", "b": "x", "a": "x", "f": "y"})
    peer_means = (1 - np.eye(3)) / 2
    expected = vectors.copy()
    expected[:3] = np.linalg.solve(np.eye(3) - 0.2 * peer_means, 0.8 * vectors[:3])
    pd.testing.assert_frame_equal(geolect.retrofit_vectors(vectors, regions, alpha=0.8), expected)
    pd.testing.assert_frame_equal(geolect.retrofit_vectors(vectors, [None] * 5), vectors)


def generate_documents(variant_rates):
    """Generate Markov texts in which six words have a variant, used at each place's rate."""
    rng = np.random.default_rng(0)
    successors, place_indices = rng.integers(200, size=(200, 8)), rng.integers(40, size=3000)
    ids = rng.integers(200, size=(3000, 15))
    for position in range(1, 15):
        ids[:, position] = successors[ids[:, position - 1], rng.integers(8, size=3000)]
    is_variant = (ids < 6) & (rng.random(ids.shape) < variant_rates[place_indices, None])
    words = np.where(is_variant, np.char.add(WORDS[ids], "t"), WORDS[ids])
    return PLACES.iloc[place_indices].assign(
        text=[" ".join(row).capitalize() + "!" for row in words]
    )


def test_exactly_the_planted_variables_are_found():
    documents = generate_documents(np.where(IS_NORTH, 0.9, 0.05))
    documents = pd.concat([documents, TEXTS.assign(text=None)]).assign(author=None)
    variables = geolect.find_variables(documents, ignored_words=[WORDS[0].upper()])
    form_sets = set(variables.groupby("variable_id").form.agg(frozenset))
    assert form_sets == {frozenset([word, word + "t"]) for word in WORDS[1:6]}
    # With one author in each of two places, no word has six users.
    assert geolect.find_variables(
        documents.assign(author="a", latitude=documents.latitude > 1, longitude=0)
    ).empty


def test_variants_without_a_regional_pattern_are_not_variables():
    assert geolect.find_variables(generate_documents(np.full(40, 0.5))).empty


def test_delta_p_equals_a_naive_count():
    sentences = np.random.default_rng(0).choice(WORDS[:15], (60, 6)).tolist()
    counts = Counter(pair for sentence in sentences for pair in pairwise(sentence))
    table = pd.Series(counts).unstack(fill_value=0)
    rows = geolect.compute_delta_p([". ".join(map(" ".join, sentences)), None])
    assert len(rows) == sum(count > 1 for count in counts.values())
    for left, right, pair_count, *delta_p_values in rows.itertuples(index=False):
        assert pair_count == counts[left, right]
        expected = [
            cells.loc[cue, outcome] / cells.loc[cue].sum()
            - cells.drop(cue)[outcome].sum() / cells.drop(cue).sum().sum()
            for cells, cue, outcome in [(table, left, right), (table.T, right, left)]
        ]
        assert delta_p_values == pytest.approx(expected)


def test_independent_words_have_no_association():
    words = np.random.default_rng(0).choice(WORDS[:5], 20_000)
    assert geolect.compute_delta_p(" ".join(words)).filter(like="delta_p").abs().max().max() < 0.03
    assert geolect.compute_delta_p([]).empty


@pytest.mark.parametrize(("grammar", "max_null_count"), [("association", 0), ("frequency", 3)])
def test_a_grammar_has_the_planted_construction_and_few_or_none_in_random_words(
    grammar, max_null_count
):
    words = np.random.default_rng(0).choice(WORDS, (800, 10))
    assert len(geolect.learn_grammar(map(" ".join, words), grammar=grammar)) <= max_null_count
    words[::10, 3:7] = ["as", "far", "so", "good"]
    constructions = geolect.learn_grammar(map(" ".join, words), grammar=grammar)
    assert constructions.examples[0] == ["as far so good"] and constructions.frequency[0] == 80


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("compute_survey_distances", [[["a"]]], {}, "DataFrame; got list"),
        ("compute_survey_distances", [ANSWERS], {"distance": "edit"}, "got 'edit'"),
        ("compute_survey_distances", [ANSWERS], {"segment_costs": None}, "got None"),
        ("compute_survey_distances", [ANSWERS.assign(x=48.5)], {}, "48.5 in column 'x'"),
        ("compute_survey_distances", [ANSWERS.assign(house="")], {}, "2 missing cells"),
        ("embed_distances", [np.zeros((4, 5))], {}, r"square.*\(4, 5\)"),
        ("embed_distances", [np.tri(4, k=-1)], {}, "symmetric; got 0.0 in row '0', column '1'"),
        ("embed_distances", [np.eye(4)], {}, "0 on the diagonal; got 1.0"),
        ("retrofit_vectors", [[[1]], ["a"]], {"alpha": 0}, "alpha.*got 0"),
        ("retrofit_vectors", [[[1]], ["a", "b"]], {}, r"1 rows; got the shape \(2,\)"),
        ("retrofit_vectors", [[1, 2], ["a", "b"]], {}, r"got the shape \(2,\)"),
        ("retrofit_vectors", [[[np.nan]], ["a"]], {}, "finite; got nan"),
        ("retrofit_vectors", [ANSWERS, ["a", "b"]], {}, "numbers.*'hus'"),
        ("cluster_places", [PLACES, PLACES], {"max_k": 2.5}, "max_k.*got 2.5"),
        ("cluster_places", [PLACES, PLACES[1:]], {}, "'site 0' is missing"),
        ("cluster_places", [PLACES, PLACES + 100], {}, "degrees.*column 'latitude'"),
        ("find_variables", [PLACES], {}, r"lacks the columns \['text'\]"),
        ("find_variables", [TEXTS[:1]], {}, "at least 2 places"),
        ("find_variables", [TEXTS], {"seed": -1}, "seed.*got -1"),
        ("compute_delta_p", [TEXTS], {}, "df.text"),
        ("learn_grammar", [TEXTS.text], {}, "5,000 words; got 40"),
    ],
)
def test_errors_quote_the_invalid_value(name, arguments, options, message):
    with pytest.raises(InputError, match=message):
        getattr(geolect, name)(*arguments, **options)


def test_embed_distances_aligns_columns_by_label():
    positions = np.array([0.0, 1.0, 5.0, 9.0])
    distances = pd.DataFrame(abs(positions[:, None] - positions), list("abcd"), list("abcd"))
    expected = geolect.embed_distances(distances)
    pd.testing.assert_frame_equal(geolect.embed_distances(distances[list("dacb")]), expected)


def test_embed_distances_rejects_a_place_without_answers():
    answers = pd.DataFrame({"house": ["hus", "hus", None, "haus", "haus"]}, index=list("abcde"))
    with pytest.raises(ValueError, match="only NaN in row 'c'"):
        geolect.embed_distances(geolect.compute_survey_distances(answers))
