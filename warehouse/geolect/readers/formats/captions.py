"""WebVTT and SRT captions, parsed by webvtt-py."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa
import webvtt

from geolect.errors import InputError
from geolect.readers.annotation_codes import bracket_parentheses
from geolect.readers.context import Decision, ReadContext
from geolect.readers.records import ROW_KIND_COLUMN, Record
from geolect.readers.speakers import (
    add_default_location,
    convert_turns,
    is_interviewer,
    is_role_name,
)
from geolect.readers.streams import get_format_suffix, iter_lines

_MAX_PAUSE_SECONDS = 1  # a longer pause ends a turn
_MIN_ROLLING_RATIO = 0.25  # of cues that start with the previous cue's last line, and add another
_MIN_LABELLED_RATIO = 0.8  # of cues that start with `Name:`, as in video-call transcripts
_VOICE_START_REGEX = re.compile(r"(?=<v[ .\t])|(?<=</v>)")
_RUBY_TEXT_REGEX = re.compile(r"<rt>[^<]*(?:</rt>)?|\{\\[^{}]*\}")  # and SubStation overrides
_CUE_HEADER_REGEX = re.compile(r"\s*\d+\s*|.*-->.*")
_SPEAKER_CHANGE_REGEX = re.compile(r"(?:>>+|[-–])\s*")
_LABEL_REGEX = re.compile(r"([^\W\d_][\w.'-]*(?: [\w.'()/-]+){0,3}):(?:\s+|$)|\[(\w+ ?\d*)\]:\s*")


class _Line(NamedTuple):
    voice: str | None
    text: str


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[_Line]


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per turn, which is a run of one speaker's lines without a pause."""
    content = "".join(iter_lines(context.path, context.layout.encoding)).lstrip()
    try:
        captions = webvtt.from_string(content, format=get_format_suffix(context.path)[1:])
    except webvtt.WebVTTError as error:
        raise InputError(f"it is not a valid caption file: {str(error).rstrip('.')}.") from None
    for issue in captions.parse_issues:
        # Blank blocks and cues without text can be skipped without loss.
        if any(line.strip() and not _CUE_HEADER_REGEX.fullmatch(line) for line in issue.lines):
            raise InputError(f"it has a block that is not a valid cue: {issue}.")
    entries = (line.partition(":") for line in captions.metadata)
    fields = {name.strip().lower(): value for name, _, value in entries if value}
    cues = _remove_rolling_lines(context, [_parse_cue(caption) for caption in captions.captions])
    records = (add_default_location(context, fields | turn) for turn in _join_cues(context, cues))
    return convert_turns(context, records)


def _parse_cue(caption: webvtt.Caption) -> _Cue:
    lines = []
    for span in _VOICE_START_REGEX.split(_RUBY_TEXT_REGEX.sub("", caption.raw_text)):
        parsed_span = webvtt.Caption(text=[line for line in span.split("\n") if line.strip()])
        texts = (" ".join(line.split()) for line in parsed_span.text.split("\n"))
        lines += [_Line(parsed_span.voice, text) for text in texts if text]
    return _Cue(caption.start_in_milliseconds / 1000, caption.end_in_milliseconds / 1000, lines)


def _count_repeated_lines(previous_cue: _Cue, cue: _Cue) -> int:
    """Return how many of the first lines of `cue` are the last lines of `previous_cue`."""
    counts = range(min(len(cue.lines), len(previous_cue.lines)), 0, -1)
    return next((count for count in counts if cue.lines[:count] == previous_cue.lines[-count:]), 0)


def _remove_rolling_lines(context: ReadContext, cues: list[_Cue]) -> list[_Cue]:
    """Return `cues` with each line once if the captions roll up. Otherwise repeats are speech."""
    cues = [cue for cue in cues if cue.lines]
    counts = [0, *(_count_repeated_lines(*pair) for pair in pairwise(cues))][: len(cues)]
    pairs = list(zip(cues, counts, strict=True))
    rolling_count = sum(0 < count < len(cue.lines) for cue, count in pairs)
    is_rolling = rolling_count >= max(1, _MIN_ROLLING_RATIO * len(cues))
    reason = "rolling captions, so each line is read once" if is_rolling else "every line is read"
    context.record_decision(Decision("tier", "cues", "text", reason, None))
    return [cue._replace(lines=cue.lines[count:]) for cue, count in pairs] if is_rolling else cues


def _join_cues(context: ReadContext, cues: list[_Cue]) -> Iterator[Record]:
    """Yield turns. A label such as `ANN:` applies until the next label or speaker change marker."""
    first_lines = [cue.lines[0].text for cue in cues if cue.lines]
    labelled_count = sum(bool(_LABEL_REGEX.match(text)) for text in first_lines)
    has_labels = labelled_count >= max(2, _MIN_LABELLED_RATIO * len(first_lines))
    turns: list[Record] = []
    label = None
    for start, end, lines in cues:
        for index, (voice, line) in enumerate(lines):
            change_marker = _SPEAKER_CHANGE_REGEX.match(line)
            text, label = (line[change_marker.end() :], None) if change_marker else (line, label)
            if not voice and (match := _LABEL_REGEX.match(text)):
                name = match[1] or match[2]
                is_label = name.isupper() or is_role_name(name) or is_interviewer(name)
                if is_label or (has_labels and index == 0):
                    text, label = text[match.end() :], name
            speaker = voice or label or context.path.stem
            if (
                change_marker
                or not turns
                or turns[-1]["speaker"] != speaker
                or start - turns[-1]["end"] >= _MAX_PAUSE_SECONDS
            ):
                turns.append({"speaker": speaker, "start": start, "text": []})
            turns[-1]["text"].append(text)
            turns[-1]["end"] = end
    for turn in turns:
        yield turn | {"text": bracket_parentheses(" ".join(turn["text"])), ROW_KIND_COLUMN: "turn"}
