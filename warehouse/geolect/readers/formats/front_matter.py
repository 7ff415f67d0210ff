"""Texts and delimited tables that start with YAML front matter, whose fields apply to every row."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc
import yaml

from geolect.errors import InputError
from geolect.readers.context import ReadContext
from geolect.readers.delimiters import COMMA_FIRST, TAB_FIRST, has_table_structure
from geolect.readers.formats.delimited import iter_delimited_blocks
from geolect.readers.layout import Layout
from geolect.readers.records import Block, Record, format_cell
from geolect.readers.speakers import record_field_roles
from geolect.readers.streams import HEAD_ROW_COUNT, get_format_suffix, open_text, read_lines
from geolect.readers.table import convert_blocks, convert_records
from geolect.readers.values import keep_where

_MAX_LINE_COUNT = 1000
_FIELD_REGEX = re.compile(r"""["']?\w[\w .-]{0,60}["']?:(?:\s|$)""")
_LOCATION_ROLES = {"place", "latitude", "country", "variety"}


def has_front_matter(context: ReadContext) -> bool:
    """Return whether the file starts with YAML fields between two marker lines."""
    if context.head_lines and context.head_lines[0].rstrip() != "---":
        return False
    with open_text(context.path, context.layout.encoding) as stream:
        return bool(_read_header_lines(stream))


def is_corpus_text(context: ReadContext) -> bool:
    """Return whether a Markdown file has front matter, and a location there or in its label."""
    with open_text(context.path, context.layout.encoding) as stream:
        lines = _read_header_lines(stream)
    names = [line.partition(":")[0].strip() for line in lines]
    has_location = context.label or _LOCATION_ROLES & context.layout.find_role_indices(names).keys()
    return bool(lines and has_location)


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield the rows of a table, or one row for a text, with the fields of the front matter."""
    layout, suffix = context.layout, get_format_suffix(context.path)
    with open_text(context.path, layout.encoding) as stream:
        header_lines = _read_header_lines(stream)
        fields = _parse_fields(header_lines)
        head_lines = list(islice(iter(lambda: read_lines(stream), ""), HEAD_ROW_COUNT))
        is_table = suffix not in {".txt", ".md"} or (
            suffix == ".txt"
            and (
                bool(layout.user_column_names or layout.user_headers.get("text"))
                or any(has_table_structure(head_lines, entry, layout) for entry in TAB_FIRST)
            )
        )
        if not is_table:
            yield from _convert_text(context, fields, "".join(head_lines) + stream.read())
            return
    with open_text(context.path, layout.encoding) as stream:
        _read_header_lines(stream)
        blocks = iter_delimited_blocks(
            stream, context, COMMA_FIRST if suffix == ".csv" else TAB_FIRST
        )
        try:
            yield from convert_blocks(
                context, (_add_fields(block, fields, layout) for block in blocks)
            )
        except InputError as error:
            if re.search(r"\bline \d", str(error)):
                raise InputError(
                    f"{error} Lines are counted from the end of the front matter."
                ) from None
            raise
        finally:
            record_field_roles(context, list(fields), "its name in the front matter")


def _convert_text(context: ReadContext, fields: Record, text: str) -> Iterator[pa.Table]:
    record_field_roles(context, list(fields), "its name in the front matter")
    if not _LOCATION_ROLES & context.layout.find_role_indices(list(fields)).keys():
        fields = fields | {"variety": context.label, context.label_role or "place": context.label}
    return convert_records(context, [fields | {"text": text}])


def _read_header_lines(stream: TextIO) -> list[str]:
    """Consume the front matter and return its lines. Return no lines if there is none."""
    if read_lines(stream).rstrip() != "---":
        return []
    lines: list[str] = []
    while len(lines) < _MAX_LINE_COUNT and (line := read_lines(stream)):
        if line.rstrip() in {"---", "..."}:
            entries = (entry for entry in lines if entry.strip() and not entry.startswith("#"))
            return lines if _FIELD_REGEX.match(next(entries, "")) else []
        lines.append(line)
    return []


def _parse_fields(lines: list[str]) -> Record:
    """Return the fields as strings, so that the country `NO` is not a boolean."""
    source = "".join(["\n", *lines])  # the marker line counts in line numbers
    try:
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(source)):
            raise InputError("its front matter has a YAML alias. Write out the value.")
        return dict(_flatten(yaml.load(source, yaml.BaseLoader) or {}))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        position = f" in line {mark.line + 1}" if mark else ""
        raise InputError(
            f"its front matter is not valid YAML{position}. Put values with a colon in quotes."
        ) from None


def _flatten(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif text := format_cell(
            value[0] if isinstance(value, list) and len(value) == 1 else value
        ):
            yield prefix + name, text


def _add_fields(block: Block, fields: Record, layout: Layout) -> Block:
    """Append a constant column for each field whose role no column of `block` has."""
    reserved_roles = {"text", *layout.find_role_indices(block.names)}
    names = [
        name
        for name in fields
        if name not in block.names and reserved_roles.isdisjoint(layout.find_role_indices([name]))
    ]
    is_filled = [pc.not_equal(pc.utf8_trim_whitespace(cells), "") for cells in block.columns]
    has_cells = reduce(pc.or_kleene, is_filled).fill_null(False)  # empty rows stay empty
    columns = [keep_where(has_cells, fields[name]) for name in names]
    return block._replace(names=block.names + names, columns=block.columns + columns)
