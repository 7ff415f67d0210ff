"""Sparse contingency tables, and a test of independence for many of them at once."""

import numpy as np
from scipy import sparse, special

from geolect.stats.distributions import compute_chi_square_p_value


def count_coordinates(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """Return the contingency table of the parallel index arrays `rows` and `columns`."""
    coordinates = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.int32), coordinates), shape)


def compute_independence_p_values(
    counts: np.ndarray, starts: np.ndarray, squared_counts: np.ndarray | None = None
) -> np.ndarray:
    """Return a p-value for each table: the larger of the G-test's and Pearson's.

    Neither test is valid alone on sparse cells. G is too large where expected counts are about
    1 to 5. Pearson's statistic has a heavy tail where they are far below 1, so its smallest
    p-values, which decide false-discovery control, are up to 100 times too frequent. Pearson's
    statistic has the (n - 1) / n correction (Campbell 2007).

    Parameters
    ----------
    counts : array of shape (groups, columns)
        The tables side by side. Each cell sums its observations' weights. Empty rows and columns
        add no degrees of freedom.
    starts : array of shape (tables,)
        The index of each table's first column, ascending.
    squared_counts : array of shape (groups, columns), optional
        Each cell's sum of squared weights. A cell's contribution is divided by the largest of 1,
        its `squared_counts / counts` and its column's, so that one heavy observation counts once.
    """
    table_index = np.repeat(np.arange(len(starts)), np.diff(starts, append=counts.shape[1]))
    row_totals, column_totals = np.add.reduceat(counts, starts, axis=1), counts.sum(axis=0)
    totals = np.maximum(row_totals.sum(axis=0), 1e-12)
    expected = row_totals[:, table_index] * column_totals / totals[table_index]
    squares = counts if squared_counts is None else squared_counts
    dispersions = np.maximum(
        squares / np.maximum(counts, 1e-12), squares.sum(axis=0) / np.maximum(column_totals, 1e-12)
    ).clip(1)
    g, pearson = (
        np.add.reduceat((cells / dispersions).sum(axis=0), starts)
        for cells in (
            2 * special.kl_div(counts, expected),
            (counts - expected) ** 2 / np.maximum(expected, 1e-12),
        )
    )
    statistics = np.minimum(g, pearson * (totals - 1) / totals).clip(0)
    row_count = (row_totals > 0).sum(axis=0)
    column_count = np.add.reduceat((column_totals > 0).astype(int), starts)
    degrees_of_freedom = np.maximum((row_count - 1) * (column_count - 1), 1)
    return compute_chi_square_p_value(statistics, degrees_of_freedom)
