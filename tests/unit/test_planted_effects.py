"""The tests that the calibration benchmark measures on null data also find weak effects."""

import numpy as np
from benchmarks.calibration.grammar import simulate_scores
from benchmarks.calibration.model_runner import ModelRunner
from benchmarks.calibration.varieties import judge_languages


def test_varieties_that_differ_less_than_their_authors_are_told_apart():
    assert judge_languages(5, variety_count=2, author_count=30, variety_deviation=0.25).all()


def test_a_grammar_that_is_one_percent_better_wins():
    scores = simulate_scores(50, 100, np.random.default_rng(0), advantage=0.01)
    comparison = ModelRunner().run_model("grammar_comparison", grammar_scores=scores)
    assert (comparison.winner == "association").mean() >= 0.8
