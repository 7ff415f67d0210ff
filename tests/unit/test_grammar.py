import itertools

import numpy as np
import pyarrow as pa
import pytest
from benchmarks.c2xg_baseline import count_c2xg_matches
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from geolect.grammar import candidates
from geolect.grammar.description_length import compute_filler_bits, compute_pointer_bits
from geolect.grammar.domains import fit_x_means
from geolect.grammar.matching import find_matches
from geolect.grammar.pairs import count_unit_pairs
from geolect.grammar.sentences import Sentences
from geolect.grammar.word_classes import induce_classes
from geolect.readers.formats.conllu import read_conllu
from geolect.text.characters import normalise_texts

SEEDS = st.integers(0, 10_000)


def make_random_problem(seed):
    """Return random units in three views of two units each, with gaps, and distinct patterns."""
    rng = np.random.default_rng(seed)
    units = rng.integers(0, 2, (120, 3)) + np.array([0, 2, 4])
    units[rng.random((120, 3)) < [0.1, 0, 0.1]] = -1
    units[[0, *rng.integers(0, 120, 6), -1]] = -1
    patterns = np.where(np.arange(6) < rng.integers(3, 7, (60, 1)), rng.integers(0, 6, (60, 6)), -1)
    return units.astype(np.int32), np.unique(patterns, axis=0)


@given(SEEDS)
def test_matches_equal_a_brute_force_matchers(seed):
    units, patterns = make_random_problem(seed)
    expected = {
        (start, number)
        for number, pattern in enumerate(patterns)
        for start in range(len(units))
        if all(
            start + offset < len(units) and unit in units[start + offset]
            for offset, unit in enumerate(pattern)
            if unit >= 0
        )
    }
    matches = find_matches(patterns, units)
    assert sorted(zip(matches.starts, matches.constructions, strict=True)) == sorted(expected)


def test_the_buffer_of_matches_grows():
    patterns = np.array([[*views, -1, -1, -1] for views in itertools.product(range(3), repeat=3)])
    units = np.vstack([np.tile([0, 1, 2], (1000, 1)), [-1] * 3])
    assert len(find_matches(patterns, units).constructions) == 27 * 998


@pytest.mark.parametrize("seed", range(5))
def test_match_counts_equal_c2xgs(seed):
    units, patterns = make_random_problem(seed)
    match_counts = np.bincount(find_matches(patterns, units).constructions, minlength=len(patterns))
    assert list(match_counts) == list(
        count_c2xg_matches(patterns, np.maximum(patterns, 0) // 2, units)
    )


@given(SEEDS)
def test_the_best_path_equals_an_exhaustive_searchs(seed):
    scores = np.random.default_rng(seed).uniform(-0.2, 0.3, (5, 3, 3)).astype(np.float32)
    scores[-1] = -1
    paths = candidates._find_best_paths(scores, np.float32(0.05), np.zeros(3))[0]
    for length in (3, 4, 5):
        totals = {}
        for views in itertools.product(range(3), repeat=length):
            steps = [scores[index, views[index], views[index + 1]] for index in range(length - 1)]
            if min(steps) > 0.05:
                totals[sum(view * 3**index for index, view in enumerate(views))] = sum(steps)
        assert paths[length - 3] == max(totals, key=totals.get, default=-1)


def test_the_chapters_worked_costs():
    assert compute_filler_bits(np.array([14, 50_000])) == pytest.approx([3.8, 15.6], abs=0.05)
    assert compute_pointer_bits(np.array([100, 1000]), 500_000) == pytest.approx(
        [12.28, 8.96], abs=0.01
    )


def test_x_means_finds_the_number_of_clusters():
    points, labels = make_blobs(600, n_features=10, centers=7, random_state=0)
    assert adjusted_rand_score(labels, fit_x_means(points, seed=0)) > 0.95


def test_induced_classes_are_the_planted_ones():
    rng = np.random.default_rng(0)
    true_classes = rng.permutation(120) % 12
    members = np.argsort(true_classes).reshape(12, 10)
    classes = np.cumsum(rng.integers(1, 3, 20_000)) % 12
    words = np.concatenate([[-1], members[classes, rng.integers(0, 10, len(classes))], [-1]])
    assert adjusted_rand_score(true_classes, induce_classes(words, 120)) > 0.85


def test_sentences_end_at_marks_lines_and_texts():
    sentences = Sentences.from_texts(normalise_texts(["A b, c. D 3.5\ne", "", "f!"]))
    assert sentences.forms.to_pylist() == ["a", "b", "c", "d", "#", "e", "f"]
    assert list(sentences.build_stream(np.arange(7))) == [-1, 0, 1, 2, -1, 3, 4, -1, 5, -1, 6, -1]


def test_conllu_gives_the_text_as_written(tmp_path):
    lines = [
        "1-2\tdel\t_\t_",
        "1\tde\t_\tADP",
        "2\tel\t_\tDET",
        "3\tl'\t_\tDET\tSpaceAfter=No",
        "4\thomme\t_\tNOUN\tSpaceAfter=No",
        "5\t.\t_\tPUNCT",
    ]
    (tmp_path / "a.conllu").write_text("\n".join(lines))
    [sentence] = read_conllu(tmp_path / "a.conllu")
    assert sentence.text == "del l'homme."
    assert sentence.align_tokens() == (["del", "l'homme", "."], ["ADP", "NOUN", "PUNCT"])


def get_unit_pair_rows(sentences, units):
    types = {"type_id": list(units), "unit_ids": list(units.values())}
    tables = (
        pa.table(columns | {"language": ["en"] * len(rows)})
        for columns, rows in (({"type_ids": sentences}, sentences), (types, units))
    )
    return sorted(count_unit_pairs(*tables).drop_columns("language").to_pandas().values.tolist())


def test_pairs_stay_within_a_sentence():
    pairs = get_unit_pair_rows([[1, 2, 1, 2], [3], [2, 1]], {1: [1], 2: [2], 3: [3]})
    assert [row[:3] for row in pairs] == [[1, 2, 2], [2, 1, 2]]


def test_type_counts_sum_to_their_unit_and_unassigned_types_count_in_the_totals():
    sentences = [[1, 2]] * 2 + [[1, 3], [1, 4]] + [[4, 2]] * 5 + [[4, 4]] * 15
    assert get_unit_pair_rows(sentences, {1: [10], 2: [20], 3: [20], 4: [-1]}) == [
        [10, 20, 3, 4, 8, 24]
    ]
