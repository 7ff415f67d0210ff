"""ELAN files (.eaf) and ELAN's tab-delimited text export.

pympi-ling takes 0.9 times this parser's CPU time (benchmarks/readers.py), but refuses compressed
files and files without a schema location, and has no reader for the text export.
"""

import re
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa

from geolect.errors import InputError
from geolect.readers.context import ReadContext
from geolect.readers.records import Record
from geolect.readers.speakers import convert_turns
from geolect.readers.streams import iter_lines, open_bytes
from geolect.readers.tier_selection import Annotation, Tier
from geolect.readers.tiers import iter_turns
from geolect.readers.xml_documents import parse_xml

_CLOCK_TIME_PATTERN = r"\d+:\d\d:\d\d[.:]\d+"
_TIME_PATTERN = rf"(?:{_CLOCK_TIME_PATTERN}|\d+(?:\.\d{{1,3}})?)"
# Groups: the tier, an optional participant, times in up to four formats, and the text.
_ROW_REGEX = re.compile(
    rf"([^\t]+)\t(?:(?!{_CLOCK_TIME_PATTERN}\t|\d+\.\d+\t)([^\t]*)\t)?((?:{_TIME_PATTERN}\t){{2,}})([^\t\n]*)"
)
_TIME_HEADER_REGEX = re.compile(r" - (hh:mm:ss\.ms|ss\.msec|msec|PAL|NTSC)$")


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per turn of an .eaf file."""
    with open_bytes(context.path) as stream:
        tiers = read_eaf_tiers(stream)
    return convert_turns(context, iter_turns(context, tiers, context.path.stem))


def read_export(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per turn of a tab-delimited export."""
    lines = iter_lines(context.path, context.layout.encoding)
    return convert_turns(context, _iter_exported_turns(context, lines))


def read_eaf_tiers(stream: IO[bytes]) -> list[Tier]:
    """Return the tiers of an ELAN file. Unaligned annotations inherit their parent's times."""
    root = parse_xml(stream, "ELAN")
    seconds_by_slot, last_seconds = {}, 0.0
    for slot in root.iter("TIME_SLOT"):  # slots are ordered, and some have no time value
        value = slot.get("TIME_VALUE", "")
        seconds_by_slot[slot.get("TIME_SLOT_ID")] = last_seconds = (
            int(value) / 1000 if value.isdecimal() else last_seconds
        )
    annotations_by_id = {
        annotation.get("ANNOTATION_ID"): annotation
        for annotation in root.iterfind("TIER/ANNOTATION/*")
    }
    tier_elements = root.findall("TIER")
    participants = {tier.get("TIER_ID"): tier.get("PARTICIPANT") for tier in tier_elements}
    tiers = []
    for element in tier_elements:
        parent = element.get("PARENT_REF")
        participant = element.get("PARTICIPANT") or participants.get(parent) or ""
        type_name = element.get("LINGUISTIC_TYPE_REF", "")
        tiers.append(Tier(element.get("TIER_ID", ""), participant.strip(), type_name, bool(parent)))
        for annotation in element.iterfind("ANNOTATION/*"):
            aligned_annotation = annotation
            for _ in tier_elements:
                aligned_annotation = annotations_by_id.get(
                    aligned_annotation.get("ANNOTATION_REF", ""), aligned_annotation
                )
            start, end = (
                seconds_by_slot.get(aligned_annotation.get(f"TIME_SLOT_REF{side}"), 0)
                for side in (1, 2)
            )
            tiers[-1].annotations.append(
                Annotation(start, end, annotation.findtext("ANNOTATION_VALUE", ""))
            )
    return tiers


def is_tab_export(context: ReadContext) -> bool:
    """Return whether the file is an ELAN export rather than a table with coordinates."""
    lines = [
        line for line in context.head_lines if line.strip() and not line.startswith(("#", '"#'))
    ]
    if lines and any(map(_TIME_HEADER_REGEX.search, lines[0].rstrip("\n").split("\t"))):
        return True
    for line in lines:
        if not (row := _ROW_REGEX.match(line)):
            return False
        start, end, *durations = _parse_seconds(row[3].split())
        has_duration = bool(durations) and abs(end - start - durations[0]) < 0.05
        if not (":" in row[3] or has_duration or (row[2] == "" and start < end)):
            return False
    return bool(lines)


def _iter_exported_turns(context: ReadContext, lines: Iterable[str]) -> Iterator[Record]:
    """Yield the turns of an ELAN export, grouped by recording."""
    for recording, tiers in _parse_exported_tiers(lines).items():
        default_speaker = recording.removesuffix(".eaf") or context.path.stem
        for turn in iter_turns(context, list(tiers.values()), default_speaker):
            yield turn | {"recording": recording}


def _parse_exported_tiers(lines: Iterable[str]) -> dict[str, dict[str, Tier]]:
    """Return the tiers of each recording in an export.

    The export has either one row per annotation or one column per tier.
    """
    tiers_by_file: dict[str, dict[str, Tier]] = {}
    previous_texts: list[tuple[str, str, str]] = []
    header: list[str] = []
    for line_number, line in enumerate(lines, 1):
        cells = line.rstrip("\n").split("\t")
        if not line.strip() or line.startswith(("#", '"#')):
            continue
        if any(map(_TIME_HEADER_REGEX.search, cells)):
            header = cells * bool(_TIME_HEADER_REGEX.search(cells[0]))
            continue
        if header:
            cells_by_header = dict(zip(header, cells, strict=False))
            times = [
                cells_by_header.pop(name)
                for name in list(cells_by_header)
                if _TIME_HEADER_REGEX.search(name)
            ]
            texts = [
                (name, "", text)
                for name, text in cells_by_header.items()
                if not text.endswith(".eaf")
            ]
        elif row := _ROW_REGEX.match(line):
            times, texts = row[3].split(), [(row[1], row[2] or "", row[4])]
        if not (header or row) or not all(re.fullmatch(_TIME_PATTERN, time) for time in times):
            raise InputError(f"line {line_number:,} is not an annotation of ELAN's export.")
        start, end, *_ = _parse_seconds(times) * 2
        tiers = tiers_by_file.setdefault(
            next((cell for cell in cells if cell.endswith(".eaf")), ""), {}
        )
        has_new_annotation = any(cell[2] and cell not in previous_texts for cell in texts)
        for name, participant, text in texts:
            annotations = tiers.setdefault(
                f"{name}\t{participant}", Tier(name, participant)
            ).annotations
            # In column format, an annotation repeats on the row of each shorter annotation it
            # spans.
            is_repeated = (
                header
                and annotations
                and annotations[-1].text == text
                and start <= annotations[-1].end
            )
            if is_repeated and (
                has_new_annotation or (" " in text and sum(bool(entry[2]) for entry in texts) > 1)
            ):
                annotations[-1] = annotations[-1]._replace(end=end)
            elif text:
                annotations.append(Annotation(start, end, text))
        previous_texts = texts
    return tiers_by_file


def _parse_seconds(times: list[str]) -> list[float]:
    """Return the start, end and optional duration in seconds, using the first format in `times`."""
    time_formats = [re.sub(r"\d", "", time) for time in times]
    selected_times = [
        time
        for time, time_format in zip(times, time_formats, strict=True)
        if time_format == time_formats[0]
    ]
    units_per_second = 1 if time_formats[0] else 1000
    component_lists = (
        [float(component) for component in time.split(":")[:3]][::-1]
        for time in (selected_times * 2)[: max(2, len(selected_times))]
    )
    return [
        sum(component * 60**index for index, component in enumerate(components)) / units_per_second
        for components in component_lists
    ]
