"""Generation of candidate constructions, by association and by frequency.

Both methods encode a candidate as its start token, its length, and a base-3 number whose digits are
the views of its slots.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from geolect.grammar.matching import MAX_SLOTS, MIN_SLOTS
from geolect.runtime.jit import HASH_MULTIPLIER, compile_kernel

THRESHOLDS = np.arange(1, 11) / 100

# One row per search, with the penalties for a LEX, a SYN and a SEM slot. The first row reproduces
# Dunn's chapter.
_SLOT_PENALTIES = np.array([[0, 0, 0], [0, 0, np.inf], [0.05, 0, np.inf], [0.25, 0, np.inf]])
_LENGTH_COUNT = MAX_SLOTS - MIN_SLOTS + 1
_MIN_COUNT = 3
_MAX_CANDIDATES = 120_000


def compute_transition_scores(units: np.ndarray, associations: sparse.csr_array) -> np.ndarray:
    """Return the association between the views of adjacent tokens; shape (tokens, 3, 3)."""
    associations.sort_indices()
    index_arrays = associations.indptr.astype(np.int64), associations.indices.astype(np.int32)
    return np.asarray(_lookup_scores(units, *index_arrays, associations.data.astype(np.float32)))


def find_association_candidates(
    units: np.ndarray, scores: np.ndarray, threshold: float
) -> np.ndarray:
    """Return the frequent maximum-association paths whose transitions all exceed `threshold`.

    The ΔP of a word or domain varies around that of its class, so the maximum is often an overly
    specific path. The search is therefore repeated without domains, and with penalties on words.
    """
    paths = np.stack(
        [
            _find_best_paths(scores, np.float32(threshold), penalties)
            for penalties in _SLOT_PENALTIES
        ],
        axis=1,
    )
    for search_index in range(1, len(_SLOT_PENALTIES)):
        paths[:, search_index][
            (paths[:, :search_index] == paths[:, search_index, None]).any(axis=1)
        ] = -1
    return _select_frequent_patterns(units, paths.reshape(len(units), -1))


def find_frequency_candidates(units: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the frequent n-grams, with each token in the view of its strongest association."""
    return _select_frequent_patterns(units, _encode_paths(_assign_views(units, scores)))


def _select_frequent_patterns(units: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """Return the most frequent patterns in `paths`, which has a column per search and length."""
    positions, keys = _hash_paths(units, paths)
    codes, unique_keys = pd.factorize(keys)
    counts, example_positions = np.bincount(codes), np.zeros(len(unique_keys), np.int64)
    example_positions[codes] = positions
    frequent_codes = np.flatnonzero(counts >= _MIN_COUNT)
    selected_positions = example_positions[
        frequent_codes[np.argsort(-counts[frequent_codes], kind="stable")[:_MAX_CANDIDATES]]
    ]
    starts, path_column = np.divmod(selected_positions, paths.shape[1])
    slots = np.arange(MAX_SLOTS)
    views = paths.ravel()[selected_positions, None] // 3**slots % 3
    slot_units = units[np.minimum(starts[:, None] + slots, len(units) - 1), views]
    return np.where(
        slots < MIN_SLOTS + path_column[:, None] % _LENGTH_COUNT, slot_units, -1
    ).astype(np.int32)


@compile_kernel
def _lookup_scores(
    units: np.ndarray, indptr: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> np.ndarray:
    scores = np.full((len(units), 3, 3), -1, np.float32)
    for token in range(len(units) - 1):
        for view in range(3):
            left = units[token, view]
            if left >= 0:
                row = indices[indptr[left] : indptr[left + 1]]
                for next_view in range(3):
                    index = np.searchsorted(row, units[token + 1, next_view])
                    if index < len(row) and row[index] == units[token + 1, next_view]:
                        scores[token, view, next_view] = values[indptr[left] + index]
    return scores


@compile_kernel
def _find_best_paths(scores: np.ndarray, threshold: float, penalties: np.ndarray) -> np.ndarray:
    """Find the best path of each length from each token, by dynamic programming over views."""
    paths = np.full((len(scores), _LENGTH_COUNT), -1, np.int16)
    totals, codes = np.zeros((MAX_SLOTS, 3)), np.zeros((MAX_SLOTS, 3), np.int64)
    codes[0], totals[0] = np.arange(3), -penalties
    for start in range(len(scores)):
        digit_weight = 1
        for step in range(1, MAX_SLOTS):
            digit_weight *= 3
            best_view = 0
            for view in range(3):
                totals[step, view] = -np.inf
                for previous_view in range(3):
                    score = scores[start + step - 1, previous_view, view]
                    if (
                        score > threshold
                        and totals[step - 1, previous_view] + score > totals[step, view]
                    ):
                        totals[step, view] = totals[step - 1, previous_view] + score
                        codes[step, view] = codes[step - 1, previous_view] + view * digit_weight
                totals[step, view] -= penalties[view]
                if totals[step, view] > totals[step, best_view]:
                    best_view = view
            if totals[step, best_view] == -np.inf:
                break
            if step + 1 >= MIN_SLOTS:
                paths[start, step + 1 - MIN_SLOTS] = codes[step, best_view]
    return paths


@compile_kernel
def _assign_views(units: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Assign each token a view greedily, visiting a sentence's pairs by descending score.

    A pair is skipped if it conflicts with an earlier assignment.
    """
    views, start = np.full(len(units), -1, np.int64), 0
    for end in range(len(units)):
        if units[end].max() >= 0:
            continue
        pair_scores = scores[start:end].ravel()
        for pair_index in np.argsort(-pair_scores, kind="mergesort"):
            if pair_scores[pair_index] <= 0:
                break
            token, view, next_view = start + pair_index // 9, pair_index // 3 % 3, pair_index % 3
            if views[token] in (-1, view) and views[token + 1] in (-1, next_view):
                views[token], views[token + 1] = view, next_view
        for token in range(start, end):
            if views[token] < 0:
                views[token] = 1
        start = end + 1
    return views


@compile_kernel
def _encode_paths(views: np.ndarray) -> np.ndarray:
    paths = np.full((len(views), _LENGTH_COUNT), -1, np.int16)
    for start in range(len(views)):
        code = 0
        for step in range(MAX_SLOTS):
            if views[start + step] < 0:
                break
            code += views[start + step] * 3**step
            if step + 1 >= MIN_SLOTS:
                paths[start, step + 1 - MIN_SLOTS] = code
    return paths


@compile_kernel
def _hash_paths(units: np.ndarray, paths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    positions = np.flatnonzero(paths >= 0)
    keys = np.zeros(len(positions), np.uint64)
    for index, position in enumerate(positions):
        start, path_column = position // paths.shape[1], position % paths.shape[1]
        code, key = paths[start, path_column], np.uint64(1)
        for step in range(MIN_SLOTS + path_column % _LENGTH_COUNT):
            key = (
                key ^ (key >> np.uint64(31)) ^ np.uint64(units[start + step, code % 3])
            ) * HASH_MULTIPLIER
            code //= 3
        keys[index] = key
    return positions, keys
