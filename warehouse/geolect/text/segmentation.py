"""Word segmentation of scripts without spaces, with ICU's dictionaries."""

from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from icu4py.breakers import WordBreaker

from geolect.runtime.jit import compile_kernel
from geolect.text.buffers import build_string_array, copy_spans
from geolect.text.scanning import UNSEGMENTED, WORD

TokenArrays = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # starts, ends, types, bounds


def segment_runs(utf8_bytes: np.ndarray, tokens: TokenArrays) -> TokenArrays:
    """Return `tokens` with each token of type `UNSEGMENTED` replaced by its words."""
    starts, ends, token_types, _ = tokens
    run_indices = np.flatnonzero(token_types == UNSEGMENTED)
    if not len(run_indices):
        return tokens
    runs = build_string_array(*copy_spans(utf8_bytes, starts[run_indices], ends[run_indices]))
    word_sizes = _compute_word_sizes(runs.to_pylist())
    return cast(TokenArrays, _split_runs(*tokens, word_sizes, len(word_sizes) - len(runs)))


@compile_kernel
def _split_runs(
    starts: np.ndarray,
    ends: np.ndarray,
    token_types: np.ndarray,
    bounds: np.ndarray,
    word_sizes: np.ndarray,
    added_count: int,
) -> TokenArrays:
    """Split the runs into words of `word_sizes` bytes, which makes `added_count` more tokens."""
    size = len(starts) + added_count
    new_starts, new_ends = np.empty(size, starts.dtype), np.empty(size, ends.dtype)
    new_types, new_bounds = np.empty(size, token_types.dtype), np.zeros_like(bounds)
    index = word = 0
    for text in range(len(bounds) - 1):
        for token in range(bounds[text], bounds[text + 1]):
            position = starts[token]
            while position < ends[token]:
                new_starts[index] = position
                if token_types[token] == UNSEGMENTED:
                    position, new_types[index] = position + word_sizes[word], WORD
                    word += 1
                else:
                    position, new_types[index] = ends[token], token_types[token]
                new_ends[index] = position
                index += 1
        new_bounds[text + 1] = index
    return new_starts, new_ends, new_types, new_bounds


def _compute_word_sizes(runs: list[str]) -> np.ndarray:
    """Return the size in bytes of each word of `runs`."""
    # ICU always breaks around a line break, so a run's words do not depend on its neighbours.
    words = pa.array(list(WordBreaker("\n".join(runs), "")), pa.large_string())
    return np.asarray(pc.binary_length(words.filter(pc.not_equal(words, "\n"))))
