"""Calibration of `grammar_comparison`, on two grammars that compress a corpus equally well."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.calibration.model_runner import ModelRunner
from benchmarks.calibration.results import CalibrationResult, summarize_trials
from geolect.grammar.views import TEST_FOLDS

_AUTHOR_COUNT = 40


def simulate_scores(
    language_count: int, texts_per_fold: int, rng: np.random.Generator, advantage: float = 0.0
) -> pd.DataFrame:
    """Return rows of `grammar_scores` for held-out texts drawn at random, as a study draws them.

    Texts differ in length. Each author favours one grammar, and over the corpus's authors,
    weighted by their share of the text, the association grammar is better by `advantage`.
    """
    shape = (language_count, len(TEST_FOLDS), texts_per_fold)
    author_shares = 1 / np.arange(1, _AUTHOR_COUNT + 1)
    author_shares /= author_shares.sum()
    preferences = rng.normal(0, 0.02, (language_count, _AUTHOR_COUNT))
    preferences -= (preferences @ author_shares)[:, None]
    authors = rng.choice(_AUTHOR_COUNT, shape, p=author_shares)
    differences = preferences[np.arange(language_count)[:, None, None], authors] - advantage
    differences += 0.02 * (rng.exponential(size=shape) - 1)
    lengths, frequency = rng.lognormal(3, 1, shape), rng.normal(0.9, 0.03, shape)
    compression = np.average([frequency, frequency + differences], -1, [lengths, lengths]).ravel()
    keys = pd.MultiIndex.from_product(
        [["frequency", "association"], range(language_count), TEST_FOLDS],
        names=["grammar", "language", "fold"],
    )
    measures = ["compression", "total_compression", "chapter_compression"]
    return keys.to_frame(index=False).assign(**dict.fromkeys(measures, compression))


def measure_calibration(is_quick: bool) -> Iterator[CalibrationResult]:
    """Yield the error rate of `p_value`."""
    runner, rng = ModelRunner(), np.random.default_rng(0)
    for texts_per_fold in (5, 100):
        scores = simulate_scores(500 if is_quick else 4000, texts_per_fold, rng)
        comparison = runner.run_model("grammar_comparison", grammar_scores=scores)
        p_values = comparison.p_value[comparison.measure == "data"]
        scenario = f"unequal authors, {texts_per_fold} texts a set"
        yield summarize_trials("grammar_comparison", "p_value", scenario, p_values <= 0.05)
