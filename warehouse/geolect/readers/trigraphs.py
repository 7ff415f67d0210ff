"""Decode Praat's backslash trigraphs.

praat_trigraphs.tsv lists the symbols of the Praat manual's "Special symbols" pages. Its code points
are the results of Praat's `backslashTrigraphsToUnicode$`, in version 6.1.38.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from geolect.errors import InputError

_STYLE_ESCAPES = {f"\\{marker} ": marker for marker in "%#^_"}


@cache
def _load_trigraphs() -> dict[str, str]:
    lines = Path(__file__).with_name("praat_trigraphs.tsv").read_text("ascii").splitlines()
    return _STYLE_ESCAPES | {
        trigraph: "".join(chr(int(code_point, 16)) for code_point in code_points.split())
        for trigraph, code_points in (line.split("\t") for line in lines[1:])
    }


@cache
def _compile_trigraph_regex() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, _load_trigraphs())))


def decode_trigraphs(text: str) -> str:
    """Return `text` with each trigraph replaced by its character. Other backslashes are kept."""
    return _compile_trigraph_regex().sub(lambda match: _load_trigraphs()[match[0]], text)


def count_trigraphs(texts: Iterable[str]) -> int:
    """Return the trigraph count. Raise `InputError` if it is a minority of the backslashes."""
    text = "\n".join(texts)
    backslash_count = text.count("\\")
    trigraphs = _compile_trigraph_regex().findall(text) if backslash_count else []
    if 0 < 2 * len(trigraphs) < backslash_count:
        raise InputError(
            f"{trigraphs[0]} may be a Praat trigraph or X-SAMPA: only {len(trigraphs):,} of "
            f"{backslash_count:,} backslashes start a trigraph. For X-SAMPA, set keep_case=true. "
            "Otherwise remove the other backslashes."
        )
    return len(trigraphs)
