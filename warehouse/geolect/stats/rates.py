"""Tests of rates that allow for overdispersion between users, and a margin for proportions."""

import numpy as np
from scipy import sparse, special

_MIN_MATCH_COUNT = 10
_MIN_RATE_RATIO = 1.2


def compare_rates(sums: np.ndarray, other_sums: np.ndarray) -> dict[str, np.ndarray]:
    """Return each feature's `rate`, `other_rate`, `evidence` and `p_value` for two groups.

    `sums` and `other_sums` have shape (6, features); see `ConstructionUse.sum_over_places`.

    `evidence` is the likelihood ratio statistic over the larger of the sides' dispersions, and has
    an F distribution. Users have rates of their own, so a count's variance grows with the square of
    a user's size. The variance between folds in excess of Poisson's is therefore divided among the
    effective folds, which are few where a few users wrote most of the text.
    """
    counts, squares, sizes, folds, squared_sizes, fold_user_sizes = np.stack(
        [sums, other_sums], axis=1
    )
    sizes = np.maximum(sizes, 1)
    effective_folds = np.minimum(fold_user_sizes * sizes / np.maximum(squared_sizes, 1), folds)
    degrees_of_freedom = np.maximum(effective_folds - 1, 1)
    pearson = squares * sizes / np.maximum(counts, 1) - counts
    dispersions = 1 + (pearson - (folds - 1)).clip(0) / degrees_of_freedom
    expected = sizes * counts.sum(axis=0) / sizes.sum(axis=0)
    g_statistic = 2 * special.rel_entr(counts, expected).sum(axis=0)
    evidence, rates = g_statistic / dispersions.max(axis=0), counts / sizes
    is_tested = (counts.max(axis=0) >= _MIN_MATCH_COUNT) & (folds.min(axis=0) >= 3) & (evidence > 4)
    is_tested &= rates.max(axis=0) >= _MIN_RATE_RATIO * rates.min(axis=0)
    p_values = np.ones(len(g_statistic))
    p_values[is_tested] = special.fdtrc(
        1, degrees_of_freedom.min(axis=0)[is_tested], evidence[is_tested]
    )
    return {"rate": rates[0], "other_rate": rates[1], "evidence": evidence, "p_value": p_values}


def compute_count_z_scores(
    counts: sparse.csr_array, squares: sparse.csr_array, shares: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    """Return the square root of the likelihood-ratio statistic per group and word.

    `counts` and `squares` have shape (groups, words) and sum the users' counts and squared counts.
    `shares` has each group's share of the text, and `totals` each word's count in all text.
    The result is 0 unless the rate is elevated and there are at least three effective users.
    """
    place_indices, word_indices, observed = sparse.find(counts)
    dispersion, total = (
        squares.toarray()[place_indices, word_indices] / observed,
        totals[word_indices],
    )
    expected = total * shares[place_indices]
    divergence = special.rel_entr(observed, expected) + special.rel_entr(
        total - observed, total - expected
    )
    z_scores = np.zeros(counts.shape)
    is_elevated = (observed > expected) & (observed >= 3 * dispersion)
    z_scores[place_indices, word_indices] = (
        np.sqrt(2 * divergence.clip(0) / dispersion) * is_elevated
    )
    return z_scores


def compute_share_margin(sizes: np.ndarray) -> np.ndarray:
    """Return an upper bound on two standard errors of a difference between two proportions.

    `sizes` has the two sample sizes along its first axis.
    """
    return np.asarray(np.sqrt((1 / np.maximum(sizes, 1e-9)).sum(axis=0)))
