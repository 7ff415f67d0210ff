"""False-discovery control."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from geolect.stats.distributions import compute_normal_p_value

FALSE_DISCOVERY_RATE = 0.05  # SQL models use the macro false_discovery_rate


def compute_q_values(p_values: ArrayLike) -> np.ndarray:
    """Return the Benjamini-Hochberg q-values of one family of `p_values`, in the same order.

    A test is a discovery if its q-value is at most `FALSE_DISCOVERY_RATE`.
    """
    return np.atleast_1d(stats.false_discovery_control(np.asarray(p_values, float)))


def select_within_families(z_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Control false discoveries over families, then within them (Benjamini & Bogomolov 2014).

    `z_scores` is non-negative, with shape (tests, families). Return each family's q-value from
    Simes's test, and its lowest z-score that is a discovery, or infinity if there is none.
    """
    sorted_z_scores, test_count = -np.sort(-z_scores, axis=0).astype(float), len(z_scores)
    ranks = np.arange(1, test_count + 1)[:, None]
    adjusted_p_values = compute_normal_p_value(sorted_z_scores) * test_count / ranks
    q_values = compute_q_values(adjusted_p_values.min(axis=0))
    is_selected = q_values <= FALSE_DISCOVERY_RATE
    is_discovery = is_selected & (adjusted_p_values <= FALSE_DISCOVERY_RATE * is_selected.mean())
    return q_values, np.where(is_discovery, sorted_z_scores, np.inf).min(axis=0)
