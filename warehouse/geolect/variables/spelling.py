"""Spelling differences between two forms."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from geolect.text.names import fold_name

WORD_BOUNDARY = "#"
_SEGMENT_PATTERN = regex.compile(r"sch|[cs]h|\X")
_REPEATED_LETTER_PATTERN = re.compile(r"(.)\1+")
_MAX_SPAN_LENGTH = 3


class Difference(NamedTuple):
    """A span in which two forms differ, with the shared segments before and after it."""

    left: str
    right: str
    before: str
    after: str


@lru_cache(maxsize=2**16)
def _collapse_repeats(form: str) -> str:
    return _REPEATED_LETTER_PATTERN.sub(r"\1", form.replace("ck", "k"))


@lru_cache(maxsize=2**16)
def compute_skeleton(form: str) -> str:
    """Return `form` without accents or repeated letters."""
    return _collapse_repeats(fold_name(form).replace(" ", ""))


@lru_cache(maxsize=2**16)
def _split_segments(form: str) -> list[str]:
    return [WORD_BOUNDARY, *_SEGMENT_PATTERN.findall(form), WORD_BOUNDARY]


@lru_cache(maxsize=2**16)
def find_spelling_differences(form: str, other_form: str) -> list[Difference]:
    """Return the spans in which two forms differ, or [] if they are too dissimilar to align.

    Repeated letters are collapsed, unless they are the only difference.
    """
    forms = (
        (form, other_form)
        if _collapse_repeats(form) == _collapse_repeats(other_form)
        else (_collapse_repeats(form), _collapse_repeats(other_form))
    )
    left, right = map(_split_segments, forms)
    equal_blocks = [
        opcode for opcode in Levenshtein.opcodes(left, right).as_list() if opcode[0] == "equal"
    ]
    if sum(end - start for _, start, end, _, _ in equal_blocks) - 2 < len(equal_blocks) - 1:
        return []
    form_differences = []
    for (_, _, start, _, other_start), (_, end, _, other_end, _) in pairwise(equal_blocks):
        if max(end - start, other_end - other_start) > _MAX_SPAN_LENGTH:
            return []
        spans = "".join(left[start:end]), "".join(right[other_start:other_end])
        form_differences.append(Difference(*spans, left[start - 1], left[end]))
    return form_differences


Aligner = Callable[[str, str], list[Difference]]


def build_lookup_aligner(rows: Iterable[tuple[str, ...]]) -> Aligner:
    """Return an `Aligner` that looks differences up in a survey's precomputed alignments.

    Each of `rows` has two forms followed by the fields of a `Difference`.
    """
    differences_by_pair = defaultdict(list)
    for form, other_form, left, right, before, after in sorted(rows):
        differences_by_pair[form, other_form].append(Difference(left, right, before, after))
        differences_by_pair[other_form, form].append(Difference(right, left, before, after))
    return lambda form, other_form: differences_by_pair.get((form, other_form), [])
