"""Praat TextGrid files in the long and short text formats.

praatio takes 1.0 times this parser's CPU time (benchmarks/readers.py), but refuses Latin-1 files,
and the overlapping or zero-length intervals that forced aligners write.
"""

import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from geolect.errors import InputError
from geolect.readers.context import Decision, ReadContext
from geolect.readers.speakers import convert_turns
from geolect.readers.streams import iter_lines
from geolect.readers.tier_selection import Annotation, Tier
from geolect.readers.tiers import iter_turns
from geolect.readers.trigraphs import count_trigraphs, decode_trigraphs

# Both formats contain the same sequence of strings and numbers. The long format adds labels.
_VALUE_REGEX = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])(-?\d[\d.]*(?:e[-+]?\d+)?)(?!\S)|!.*')


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per turn."""
    tiers = parse_textgrid_tiers("".join(iter_lines(context.path, context.layout.encoding)))
    turns = list(iter_turns(context, tiers, context.path.stem))
    texts = (turn[name] for turn in turns for name in ("text", "speaker"))
    if context.alphabet.has_escapes and count_trigraphs(texts):
        for turn in turns:
            turn.update({name: decode_trigraphs(turn[name]) for name in ("text", "speaker")})
        for name in {turn["tier"] for turn in turns}:
            reason = f"{context.decisions['tier', name].reason}; Praat's trigraphs are decoded"
            context.record_decision(Decision("tier", name, "text", reason, "text_layer"))
    return convert_turns(context, turns)


def parse_textgrid_tiers(content: str) -> list[Tier]:
    """Return the tiers in `content`.

    Point tiers mark events, not speech, and are returned without annotations.
    """
    matches = (value for value in _VALUE_REGEX.finditer(content) if value.lastindex)
    values = (value[2] or value[1].replace('""', '"') for value in matches)
    tiers = []
    try:
        _, object_class, _, _, tier_count = islice(values, 5)
        if object_class != "TextGrid":
            raise ValueError
        for _ in range(int(tier_count)):
            object_class, name, _, _, entry_count = islice(values, 5)
            field_count = 3 if object_class == "IntervalTier" else 2
            rows = [[next(values) for _ in range(field_count)] for _ in range(int(entry_count))]
            if object_class == "IntervalTier":
                annotations = [
                    Annotation(float(start), float(end), text) for start, end, text in rows
                ]
                tiers.append(Tier(name, annotations=annotations))
            else:
                tiers.append(Tier(name, is_declared_label=True))
    except (StopIteration, ValueError):
        raise InputError(
            "it is not a complete TextGrid. Save it in Praat as a text file."
        ) from None
    return tiers
