"""CSV and TSV files.

This module detects the header and validates quoting; Arrow parses the rows.
"""

import csv
import io
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from geolect.errors import InputError
from geolect.readers.context import Decision, ReadContext
from geolect.readers.delimiters import (
    TAB_FIRST,
    detect_delimiter,
    has_table_structure,
    split_fields,
)
from geolect.readers.layout import CONFIDENT_HEADER_SCORE, Layout, normalise_header
from geolect.readers.qualtrics import parse_qualtrics_header
from geolect.readers.quoting import is_all_text_quoted, normalise_quotes
from geolect.readers.records import Block
from geolect.readers.streams import (
    HEAD_ROW_COUNT,
    MAX_ROW_CHARACTERS,
    PREVIEW_CHARACTERS,
    read_lines,
)
from geolect.readers.table import convert_blocks
from geolect.runtime.batching import BATCH_CHARACTERS

_DELIMITER_NAMES = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
_QUALTRICS_REASONS = {
    True: "the only free-text question of a Qualtrics export",
    False: "Qualtrics' estimate, since no other column is a location",
}
_MAX_CORPUS_HEADER_FIELDS = 19
_MAX_SMALL_BLOCK_CHARACTERS = 4_000  # Arrow's fixed cost per call exceeds that of parsing as many

csv.field_size_limit(MAX_ROW_CHARACTERS)


def read_batches(context: ReadContext, delimiters: str = TAB_FIRST) -> Iterator[pa.Table]:
    """Yield the rows of a text file, split by one of `delimiters`."""
    with context.open_text() as stream:
        yield from convert_blocks(context, iter_delimited_blocks(stream, context, delimiters))


def is_table(context: ReadContext) -> bool:
    """Return whether a text file has assigned columns, a header or a consistent column count."""
    return bool(context.layout.columns) or any(
        has_table_structure(context.head_lines, delimiter, context.layout)
        for delimiter in TAB_FIRST
    )


def has_corpus_header(context: ReadContext) -> bool:
    """Return whether the first line is a short header with a text column and another role.

    This rules out a survey much faster than an examination of the rows.
    """
    if not context.head_lines or "text" not in context.layout.required:
        return False
    line = context.head_lines[0]
    separator, (score, field_count) = _split_header_line(line, context.layout, TAB_FIRST)
    if score < CONFIDENT_HEADER_SCORE or field_count > _MAX_CORPUS_HEADER_FIELDS:
        return False
    names = split_fields(line, separator)
    # A survey may have a column of comments beside its answers.
    return normalise_header(names[context.layout.find_role_indices(names)["text"]]) != "comment"


def iter_delimited_blocks(stream: TextIO, context: ReadContext, separators: str) -> Iterator[Block]:
    """Yield the rows after the header, split by the best-scoring of `separators`.

    Ties go to the earlier separator.
    """
    layout = context.layout
    batch_characters = PREVIEW_CHARACTERS if context.is_preview else BATCH_CHARACTERS
    head_lines = list(islice(iter(lambda: read_lines(stream), ""), HEAD_ROW_COUNT))
    if not "".join(head_lines).strip(separators + ' \n"'):
        raise InputError("it is empty.")
    separator, header_index = _detect_header(head_lines, layout, separators)
    reader = csv.reader(head_lines[header_index or 0 :], delimiter=separator, skipinitialspace=True)
    header = [] if header_index is None else [name.strip() for name in next(reader)]
    rows = [(header, reader.line_num)]
    rows += [(row, reader.line_num) for row in reader if "".join(row).strip()]
    names, extra_header_count = parse_qualtrics_header([row for row, _ in rows], layout)
    _record_structure(context, separator, header_index, extra_header_count)
    renamed_columns = [
        (
            name,
            Decision("column", old_name, name, _QUALTRICS_REASONS[name == "text"], layout.setting),
        )
        for old_name, name in zip(header, names, strict=False)
        if name != old_name
    ]
    names, line_count = (
        layout.user_column_names or names,
        (header_index or 0) + rows[extra_header_count][1],
    )
    quotes_all_text = is_all_text_quoted(head_lines)
    data_rows = [row for row, _ in rows[extra_header_count + 1 :]]
    if header and {len(row) for row in data_rows} == {len(names) + 1}:
        is_numbered, has_last_value = (
            all(row[0].isdigit() for row in data_rows),
            any(row[-1] for row in data_rows),
        )
        has_row_names = is_numbered + has_last_value + quotes_all_text >= 2  # R omits their header
        names = ["", *names] if has_row_names else [*names, ""] if not has_last_value else names
    header_line = "" if header_index is None else head_lines[header_index]
    if not (text := "".join(head_lines[line_count:]) + read_lines(stream, batch_characters)):
        yield Block(names, [pa.array([], pa.string())] * len(names), [])
    while text:
        text, is_quoted = normalise_quotes(
            text, stream, separator, len(names), header_line, line_count
        )
        next_text = read_lines(stream, batch_characters)
        if not next_text and text.endswith("\n\n"):  # ignore trailing blank lines
            text = text.rstrip("\n") + "\n"
        block = None
        if len(text) <= _MAX_SMALL_BLOCK_CHARACTERS and not quotes_all_text:
            block = _parse_small_block(text, names, header, separator, is_quoted)
        if not block:
            block = _parse_block(
                text, names, separator, is_quoted, ["NA"] * quotes_all_text, layout
            )
            block = _mark_repeated_headers(block, header, layout)
        yield block._replace(decisions=renamed_columns)
        text, line_count = next_text, line_count + (text.count("\n") if next_text else 0)


def _record_structure(
    context: ReadContext, separator: str, header_index: int | None, extra_header_count: int
) -> None:
    reason = "it splits the header best"
    if context.layout.user_column_names:
        reason = "it gives the number of columns that the setting lists"
    context.record_decision(Decision("delimiter", "", _DELIMITER_NAMES[separator], reason, None))
    if header_index is None:
        row_number, reason = "none", "the setting lists the roles, and the first row is data"
    else:
        row_number, reason = str(header_index + 1), "the first row that names the roles"
    if extra_header_count:
        reason += f"; Qualtrics' further header rows ({extra_header_count}) are left out"
    context.record_decision(Decision("header row", "", row_number, reason, context.layout.setting))


def _detect_header(
    head_lines: list[str], layout: Layout, separators: str
) -> tuple[str, int | None]:
    """Return the separator and the header's line index, which is None if there is no header.

    The header is the first line that reaches `CONFIDENT_HEADER_SCORE`, or else the highest-scoring
    line.
    """
    if column_count := len(layout.user_column_names or ()):

        def count_matching_rows(candidate: str) -> int:
            return sum(len(split_fields(line, candidate)) == column_count for line in head_lines)

        separator = detect_delimiter(count_matching_rows, separators)
        if not count_matching_rows(separator):
            raise InputError(
                f"setting {layout.setting} lists {column_count} roles, but no row has as many fields."
            )
        # The file may still have a header: a data row would not contain two role names.
        role_count = layout.score_header(split_fields(head_lines[0], separator))[1]
        header_index = 0 if role_count >= min(2, column_count) else None
    else:
        best_score: tuple[int, ...] = (False, -1)
        for index, line in enumerate(head_lines):
            if not line.strip(separators + ' \n"'):
                continue
            candidate, (score, field_count) = _split_header_line(line, layout, separators)
            if score > best_score:
                best_score, separator, header_index = score, candidate, index
                column_count = field_count
            if best_score >= CONFIDENT_HEADER_SCORE:
                break
    return "\t" if column_count == 1 else separator, header_index  # one column: commas are text


@lru_cache(maxsize=16)  # the files of a corpus usually share one header
def _split_header_line(
    line: str, layout: Layout, separators: str
) -> tuple[str, tuple[tuple[bool, int], int]]:
    """Return the best of `separators` for `line`, with its header score and field count."""
    separator = detect_delimiter(partial(_score_header_line, line, layout), separators)
    return separator, _score_header_line(line, layout, separator)


def _score_header_line(line: str, layout: Layout, separator: str) -> tuple[tuple[bool, int], int]:
    fields = split_fields(line, separator)
    return layout.score_header(fields), len(fields)


def _parse_small_block(
    text: str, names: list[str], header: list[str], separator: str, is_quoted: bool
) -> Block | None:
    """Parse `text` as `_parse_block` does, or return None if a row is ragged or may be a header."""
    quote = '"' if is_quoted else None
    rows = list(csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote))
    header_keys = {name.upper() for name in header if name}
    if any(len(row) != len(names) or header_keys & set(map(str.upper, row)) for row in rows):
        return None
    cells = pa.array(
        [cell.strip() or None for column in zip(*rows, strict=True) for cell in column], pa.string()
    )
    columns = [cells.slice(start, len(rows)) for start in range(0, len(cells), len(rows))]
    return Block(names, columns, [None] * len(rows), is_trimmed=True)


def _parse_block(
    text: str,
    names: list[str],
    separator: str,
    is_quoted: bool,
    null_values: list[str],
    layout: Layout,
) -> Block:
    """Parse all rows of `text` in order. Rows with the wrong field count get a `problems` entry."""
    column_keys, text_bytes, column_count = (
        list(map(str, range(len(names)))),
        text.encode(),
        len(names),
    )
    ragged_rows: list[Any] = []
    parse_options = ParseOptions(delimiter=separator, quote_char=is_quoted and '"')
    parse_options.newlines_in_values, parse_options.ignore_empty_lines = True, False
    parse_options.invalid_row_handler = lambda row: ragged_rows.append(row) or "skip"  # type: ignore[func-returns-value]
    convert_options = ConvertOptions(
        column_types=dict.fromkeys(column_keys, pa.string()), null_values=null_values
    )
    convert_options.strings_can_be_null, convert_options.quoted_strings_can_be_null = True, False
    convert_options.check_utf8 = False
    read_options = ReadOptions(
        use_threads=False, block_size=len(text_bytes) + 1, column_names=column_keys
    )
    table = read_csv(pa.py_buffer(text_bytes), read_options, parse_options, convert_options)
    problems = np.full(len(table) + len(ragged_rows), None)
    if ragged_indices := [row.number - 1 for row in ragged_rows]:
        split_row = split_fields if is_quoted else str.split
        rows = [split_row(row.text, separator) for row in ragged_rows]
        # A surplus empty field can indicate shifted cells, unless the last column is required.
        allows_trailing_separator = column_count - 1 in map(
            layout.find_role_indices(names).get, layout.required
        )
        for row_index, row in zip(ragged_indices, rows, strict=True):
            has_surplus_fields = row[column_count:] and (
                "".join(row[column_count:]).strip() or not allows_trailing_separator
            )
            if (has_surplus_fields or any(names[len(row) :])) and "".join(row).strip():
                problems[row_index] = (
                    f"the row has {len(row)} fields where {column_count} are expected"
                )
        ragged_records = [dict(zip(column_keys, row, strict=False)) for row in rows]
        order = np.argsort(
            np.append(np.delete(np.arange(len(problems)), ragged_indices), ragged_indices)
        )
        table = pa.concat_tables([table, pa.Table.from_pylist(ragged_records, table.schema)]).take(
            order
        )
    return Block(names, [cells.chunk(0) for cells in table.combine_chunks().columns], problems)


def _mark_repeated_headers(block: Block, header: list[str], layout: Layout) -> Block:
    """Mark rows of `block` that repeat `header`, as in concatenated files, and return the block."""
    case_functions = str, str.lower, str.upper, str.title
    header_spellings = pa.array(
        {convert_case(name) for name in header if name for convert_case in case_functions},
        pa.string(),
    )
    is_header_cell = pc.is_in(pa.chunked_array(block.columns), header_spellings).to_numpy()
    match_counts = is_header_cell.reshape(len(block.names), -1).sum(axis=0)
    for index in np.flatnonzero(2 * match_counts > sum(map(bool, header))):
        row = [cells[index].as_py() or "" for cells in block.columns]
        if layout.find_role_indices(row) == layout.find_role_indices(header) and (
            len(row) > 1 or row == header
        ):
            block.problems[index] = "the row repeats the header"
        elif layout.score_header(row) >= CONFIDENT_HEADER_SCORE:
            raise InputError(
                f"it has a second header with other columns: {', '.join(row)[:100]}. If files were "
                "joined, give them one by one instead."
            )
    return block
