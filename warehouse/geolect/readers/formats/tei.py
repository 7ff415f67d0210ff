"""TEI transcripts: utterances (`<u>`, as in ISO 24624) and speeches (`<sp>`)."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import pyarrow as pa

from geolect.errors import InputError
from geolect.readers.annotation_codes import format_annotation
from geolect.readers.context import LEFT_OUT_ROLE, Decision, ReadContext
from geolect.readers.records import ROW_KIND_COLUMN, Record
from geolect.readers.speakers import add_default_location, convert_turns, is_role_name
from geolect.readers.streams import iter_lines, open_bytes
from geolect.readers.xml_documents import join_text, parse_xml, read_root_name

_ROOT_NAMES = {"TEI", "TEI.2", "teiCorpus", "teiCorpus.2"}
_TURN_START_REGEX = re.compile(r"<(?:\w+:)?(?:u|sp)[\s>]")
_XML_ID, _XML_LANG = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("id", "lang"))
_ANNOTATION_TAGS = {
    "vocal",
    "kinesic",
    "incident",
    "event",
    "pause",
    "gap",
    "unclear",
    "del",
    "stage",
}
_OMITTED_TAGS = {
    "speaker",
    "note",
    "desc",
    "spanGrp",
    "linkGrp",
    "fw",
    "figure",
    "head",
    "rdg",
    "fs",
}
_SEPARATED_TAGS = {"w", "seg", "s", "l", "p", "ab", "lb", "u"}
_NORMALISED_TAGS = {"reg", "corr", "expan"}
_PLACE_PATHS = (".//settlement", ".//name[@type='city']", ".//name[@type='place']", ".//placeName")
_OPENING_PUNCTUATION = set("([{„‚¿¡")
_NO_SPACE = "\0"  # removes the whitespace around it; XML can't contain this character


def is_transcript(context: ReadContext) -> bool:
    """Return whether an XML file is TEI with at least one `<u>` or `<sp>`."""
    return read_root_name(context.path) in _ROOT_NAMES and any(
        map(_TURN_START_REGEX.search, iter_lines(context.path, context.layout.encoding))
    )


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per `<u>` or `<sp>`."""
    with open_bytes(context.path) as stream:
        root = parse_xml(stream, "XML")
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in _ROOT_NAMES or all(root.find(f".//{tag}") is None for tag in ("u", "sp")):
        raise InputError("it is XML, but neither TEI with <u> or <sp> elements nor EXMARaLDA.")
    if context.text_layer:
        _check_text_layer(root, context.text_layer)
    reason = "the setting text_layer" if context.text_layer else "the transcribed form"
    layer = context.text_layer or "orig"
    context.record_decision(Decision("tier", layer, "text", reason, "text_layer"))
    for group_type in {group.get("type", "spanGrp") for group in root.iter("spanGrp")}:
        context.record_decision(Decision("tier", group_type, LEFT_OUT_ROLE, "a <spanGrp>", None))
    records = _iter_records(root, {"speaker": context.path.stem}, {}, context.text_layer)
    return convert_turns(context, (add_default_location(context, record) for record in records))


def _check_text_layer(root: Element, layer: str) -> None:
    layers = {"orig", *(name for word in root.iter("w") for name in word.attrib if name.isalnum())}
    layers |= {"reg"} if root.find(".//choice") is not None else set()
    if layer not in layers:
        raise InputError(
            f"it has no layer '{layer}'. Set text_layer to {', '.join(sorted(layers))}."
        )


def _iter_records(
    element: Element, fields: Record, persons: dict[str, Record], layer: str | None
) -> Iterator[Record]:
    """Yield the turns in `element`. `fields` and `persons` are inherited from its ancestors."""
    if (header := element.find("teiHeader")) is not None:
        fields = fields | _drop_empty({"language": element.get(_XML_LANG)}) | _parse_header(header)
        fields |= _drop_empty({"recording": element.get(_XML_ID)})
        entries = [*header.iter("person"), *element.iterfind("standOff//person")]
        persons = persons | {_get_id(person): _parse_person(person) for person in entries}
    else:
        fields = fields | _drop_empty({"language": element.get(_XML_LANG)})
    if who := element.get("who"):
        identifier = " ".join(reference.rpartition("#")[2] for reference in who.split())
        fields = fields | {"speaker": identifier} | persons.get(identifier, {})
    elif element.tag == "sp" and (label := join_text(element.find("speaker")).strip(".: ")):
        fields = fields | {"speaker": label}
    if element.tag in {"u", "sp"}:
        text = " ".join(
            re.sub(r" ?\0[\0 ]*", "", " ".join(_render(element, layer).split())).split()
        )
        yield fields | {"text": text.replace("][", "] ["), ROW_KIND_COLUMN: "turn"}
        return
    for index, child in enumerate(element):
        if child.tag in _ROOT_NAMES:
            yield from _iter_records(child, fields | {"recording": str(index)}, persons, layer)
        elif child.tag != "teiHeader":
            yield from _iter_records(child, fields, persons, layer)


def _drop_empty(fields: Record) -> Record:
    return {name: value for name, value in fields.items() if value}


def _get_id(element: Element) -> str:
    return element.get(_XML_ID) or element.get("id") or ""


def _get_value(element: Element) -> str:
    value = element.get("when") or element.get("value") or join_text(element)
    return value or element.get("from") or ""


def _parse_location(element: Element | None) -> Record:
    """Return all location fields if `element` names a place, country or point, or else none."""
    if element is None:
        return {}
    candidates = (entry for path in _PLACE_PATHS for entry in element.iterfind(path))
    place = next(filter(None, ((entry.text or "").strip() for entry in candidates)), None)
    country = element.find(".//country")
    point = re.fullmatch(r"(-?[\d.]+)[, ]+(-?[\d.]+)", join_text(element.find(".//geo")))
    location = {
        "place": place or (element.tag == "residence" and (element.text or "").strip()) or None,
        "country": None if country is None else country.get("key") or join_text(country),
        "latitude": point and point[1],
        "longitude": point and point[2],
    }
    return location if any(location.values()) else {}


def _parse_header(header: Element) -> Record:
    dates = [*header.iterfind(".//recording//date"), *header.iterfind(".//settingDesc//date")]
    languages = [entry.get("ident") for entry in header.iterfind(".//langUsage/language")]
    fields = {
        "date": next(map(_get_value, dates), None),
        "language": languages[0] if len(languages) == 1 else None,
    }
    return _drop_empty(fields) | _parse_location(header.find(".//settingDesc"))


def _parse_person(person: Element) -> Record:
    tags = ("sex", "gender", "age", "birth", "occupation", "education", "socecStatus")
    fields = {child.tag: _get_value(child) for child in person if child.tag in tags}
    fields |= {
        name: person.get(name, "") for name in ("role", "sex", "age") if name in person.attrib
    }
    if is_role_name(_get_id(person)):  # ISO 24624 has SPK0 as the id, and the speaker's code in `n`
        fields["speaker"] = person.get("n", "")
    return _drop_empty(fields) | _parse_location(person.find("residence"))


def _render(element: Element, layer: str | None) -> str:
    """Return the text of `element`, with annotations in square brackets."""
    if element.tag in _OMITTED_TAGS:
        return ""
    if element.tag in _ANNOTATION_TAGS:
        return format_annotation(join_text(element) or element.tag)
    if element.tag == "choice" and len(element):
        is_normalised = layer == "reg"
        return _render(
            max(element, key=lambda child: (child.tag in _NORMALISED_TAGS) == is_normalised), layer
        )
    if element.get("break") == "no":
        return _NO_SPACE
    text = (element.text or "") + "".join(
        _render(child, layer) + (child.tail or "") for child in element
    )
    if element.tag == "w":
        # Line breaks inside a word are indentation.
        text = element.get(layer or "") or re.sub(r"\s*\n\s*", "", text)
    if element.tag == "pc":
        is_opening = text.strip() in _OPENING_PUNCTUATION
        return f" {text}{_NO_SPACE}" if is_opening else f"{_NO_SPACE}{text} "
    if element.tag not in _SEPARATED_TAGS:
        return text
    join = element.get("join")
    prefix, suffix = (_NO_SPACE if join in {side, "both"} else " " for side in ("left", "right"))
    return prefix + text + suffix
