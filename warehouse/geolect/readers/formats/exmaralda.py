"""EXMARaLDA basic transcriptions (.exb)."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import pyarrow as pa

from geolect.errors import InputError
from geolect.readers.annotation_codes import bracket_parentheses
from geolect.readers.context import ReadContext
from geolect.readers.records import Record
from geolect.readers.speakers import add_default_location, convert_turns
from geolect.readers.streams import open_bytes
from geolect.readers.tier_selection import Annotation, Tier
from geolect.readers.tiers import iter_turns
from geolect.readers.xml_documents import join_text, parse_xml, read_root_name

_ROOT_NAME = "basic-transcription"
_GAT_COMMENT_REGEX = re.compile(r"<<([^<>]*)>|(°h+|\bh+°)")
_FIELD_ALIASES = {"rolle": "role", "wohnort": "place", "residence": "place"}


def is_exmaralda(context: ReadContext) -> bool:
    """Return whether an XML file is a basic transcription."""
    return read_root_name(context.path) == _ROOT_NAME


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per turn, which is a run of adjacent events on a transcription tier."""
    with open_bytes(context.path) as stream:
        root = parse_xml(stream, "EXMARaLDA")
    if root.tag != _ROOT_NAME:
        raise InputError(f"its root element is <{root.tag}>, not <{_ROOT_NAME}>.")
    return convert_turns(context, _iter_records(context, root))


def _iter_records(context: ReadContext, root: Element) -> Iterator[Record]:
    timeline = root.findall("basic-body/common-timeline/tli")
    # Times are optional, so the annotations hold timeline indices.
    indices = {point.get("id"): index for index, point in enumerate(timeline)}
    speakers = {speaker.get("id"): _parse_speaker(speaker) for speaker in root.iter("speaker")}
    file_fields = _parse_user_fields(root.find("head/meta-information"))
    is_gat = "GAT" in root.findtext(".//transcription-convention", "").upper()
    tiers, fields_by_tier = [], {}
    for element in root.iterfind("basic-body/tier"):
        fields = speakers.get(element.get("speaker"), {})
        speaker, category = fields.get("speaker", ""), element.get("category", "")
        tier = Tier(f"{speaker} [{category}]" if speaker else category, speaker, category)
        tier.annotations = _join_events(element, indices)
        tier.is_declared_label = element.get("type", "t") != "t"
        tiers.append(tier)
        fields_by_tier[tier.name] = fields
    for turn in iter_turns(context, tiers, context.path.stem):
        times = {side: timeline[turn[side]].get("time") for side in ("start", "end")}
        text = _bracket_gat_codes(turn["text"]) if is_gat else turn["text"]
        record = file_fields | fields_by_tier[turn["tier"]] | turn | times
        yield add_default_location(context, record | {"text": bracket_parentheses(text)})


def _bracket_gat_codes(text: str) -> str:
    """Bracket comments and breaths. In GAT, square brackets mark overlapping speech."""
    return _GAT_COMMENT_REGEX.sub(r"[\1\2]", re.sub(r"[][]", "", text))


def _parse_user_fields(element: Element | None) -> Record:
    entries = [] if element is None else element.iter("ud-information")
    fields = {
        entry.get("attribute-name", "").strip().lower(): join_text(entry) for entry in entries
    }
    return {_FIELD_ALIASES.get(name, name): text for name, text in fields.items() if name and text}


def _parse_speaker(speaker: Element) -> Record:
    languages = [entry.get("lang") for entry in speaker.iterfind("languages-used/language")]
    fields = {
        "speaker": join_text(speaker.find("abbreviation")) or speaker.get("id"),
        "sex": next((entry.get("value") for entry in speaker.iterfind("sex")), None),
        "language": languages[0] if len(languages) == 1 else None,
    }
    return _parse_user_fields(speaker) | {name: value for name, value in fields.items() if value}


def _join_events(tier: Element, indices: dict[str | None, int]) -> list[Annotation]:
    """Return each run of adjacent events as one annotation.

    An event boundary may split a word, so events are concatenated, unless the tier's events
    generally lack trailing spaces.
    """
    events = []
    for event in tier.iterfind("event"):
        if not {event.get("start"), event.get("end")} <= indices.keys():
            raise InputError(f"an event of tier '{tier.get('id')}' is not on the timeline.")
        text = (event.text or "") + "".join(child.tail or "" for child in event)
        events.append(Annotation(indices[event.get("start")], indices[event.get("end")], text))
    has_spaces = 4 * sum(event.text[-1:].isspace() for event in events) >= len(events)
    runs: list[list[Annotation]] = []
    for annotation in sorted(events):
        if not runs or runs[-1][-1].end != annotation.start:
            runs.append([])
        runs[-1].append(annotation)
    separator = "" if has_spaces else " "
    return [
        Annotation(run[0].start, run[-1].end, separator.join(event.text for event in run))
        for run in runs
    ]
