"""c2xg, called through its public functions on text that is already encoded."""

import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np

Line = list[tuple[int, int, int]]


def convert_to_c2xg_lines(units: np.ndarray) -> list[Line]:
    """Convert a stream of `units` to sentences of (lex, syn, sem) tuples.

    A missing unit becomes a sentinel value that no slot matches.
    """
    gaps = np.flatnonzero((units < 0).all(axis=1))
    shifted_units = np.where(units < 0, units.max() + 2, units + 1)
    return [
        list(map(tuple, sentence[1:].tolist()))
        for sentence in np.split(shifted_units, gaps)
        if len(sentence) > 1
    ]


def count_c2xg_matches(patterns: np.ndarray, views: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Count the matches of each construction with c2xg's parser."""
    from c2xg.Parser import detail_model, parse_fast

    grammar = [
        tuple((int(view) + 1, int(unit) + 1) for view, unit in zip(*row, strict=True) if unit >= 0)
        for row in zip(views, patterns, strict=True)
    ]
    model, counts = detail_model(grammar), np.zeros(len(grammar), int)
    for line in convert_to_c2xg_lines(units):
        matches = parse_fast(line, model, len(grammar), sparse_matches=True)
        counts += np.bincount(np.array(matches, int), minlength=len(grammar))
    return counts


def compute_c2xg_associations(lines: list[Line]) -> Any:
    """Count n-grams and compute ΔP with c2xg."""
    from c2xg.Association import Association

    association = Association(None)
    with redirect_stdout(io.StringIO()):
        return association.calculate_association(association.find_ngrams(lines, n_gram_threshold=0))
