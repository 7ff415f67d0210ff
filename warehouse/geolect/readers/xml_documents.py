"""Parse XML files without entity expansion. The parser never opens an external resource."""

from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn
from xml.etree import ElementTree
from xml.parsers import expat

from geolect.errors import InputError
from geolect.readers.streams import open_bytes

_CHUNK_BYTES = 1 << 14


class _RootFoundError(Exception):
    """Stops the parser at the root element. The argument is the element's name."""


def _raise_root_found(name: str, *_: object) -> NoReturn:
    raise _RootFoundError(name)


def _raise_entity_error(name: str, *_: object) -> NoReturn:
    raise InputError(
        f"it declares the XML entity '{name}', and geolect expands none. Replace the entities "
        "with their text, as xmllint --noent --dropdtd does."
    )


def read_root_name(path: Path) -> str | None:
    """Return the local name of the root element, or None if `path` is not XML."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = parser.StartDoctypeDeclHandler = _raise_root_found
    try:
        with open_bytes(path) as stream, suppress(expat.ExpatError, ValueError, LookupError):
            parser.ParseFile(stream)
    except _RootFoundError as root:
        return str(root).rpartition(":")[2]
    return None


def parse_xml(stream: IO[bytes], format_name: str) -> ElementTree.Element:
    """Return the root element. Raise `InputError` if the XML is malformed or declares an entity."""
    prolog_parser, parser = expat.ParserCreate(), ElementTree.XMLParser()
    prolog_parser.StartElementHandler = _raise_root_found
    prolog_parser.EntityDeclHandler = _raise_entity_error
    is_in_prolog = True
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            try:
                if is_in_prolog:
                    prolog_parser.Parse(chunk)
            except _RootFoundError:
                is_in_prolog = False
            parser.feed(chunk)
        root: ElementTree.Element = parser.close()
    except InputError:
        raise
    except (ElementTree.ParseError, expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"it is not a complete {format_name} file: {error}.") from None
    return root


def join_text(element: ElementTree.Element | None) -> str:
    """Return all text in `element`, with single spaces."""
    return "" if element is None else " ".join(" ".join(element.itertext()).split())
