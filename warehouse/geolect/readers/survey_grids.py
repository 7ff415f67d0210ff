"""Find the header and the data rows among the cells of a survey."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, islice, pairwise
from statistics import mode
from typing import NamedTuple

from geolect.errors import InputError
from geolect.readers.delimiters import detect_delimiter, score_frequency, split_fields
from geolect.readers.layout import Layout
from geolect.readers.qualtrics import parse_qualtrics_header
from geolect.readers.records import Grid
from geolect.readers.streams import HEAD_ROW_COUNT

_ORDINAL_REGEX = re.compile(r"(?:[^\W\d]+[ ._]?)?\d+\.?|[a-eA-E]")


class SurveyTable(NamedTuple):
    """A rectangular table. `extra_headers` are the rows of questions and import IDs of Qualtrics."""

    header: list[str]
    rows: Grid
    extra_headers: Grid

    def get_column(self, index: int) -> list[str]:
        """Return the cells of the column at `index`."""
        return [row[index] for row in self.rows]

    def get_name(self, index: int) -> str:
        """Return the header at `index`, or a name with its position if it is empty."""
        return self.header[index] or f"column_{index + 1}"


def parse_grid(lines: list[str]) -> Grid:
    """Split `lines` into cells.

    Quotes that do not enclose a complete cell are literal text, because they mark stress in
    X-SAMPA.
    """
    if lines and (declaration := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        lines, separator = lines[1:], declaration[1]
    else:
        sample = (line for line in lines if line.strip() and not line.startswith("#"))
        head_lines = list(islice(sample, HEAD_ROW_COUNT))
        head_lines = head_lines if len(head_lines) > 1 else lines[:HEAD_ROW_COUNT]
        separator = detect_delimiter(partial(score_frequency, head_lines))
    lines = list(_skip_comment_lines(lines, separator))
    try:
        grid = list(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True))
        if not (separator == "\t" and any(cell.count("\t") > 0 for row in grid for cell in row)):
            return grid
    except csv.Error:
        pass
    return [line.split(separator) for line in lines]


def _skip_comment_lines(lines: list[str], separator: str) -> Iterator[str]:
    """Skip each line that starts with # outside a quoted cell and has one field or an open quote."""
    is_in_quotes = False
    for line in lines:
        has_open_quote = separator != "\t" and line.count('"') % 2 == 1
        if line.startswith("#") and not is_in_quotes:
            fields = split_fields(line, separator)
            if len(fields) == 1 or (has_open_quote and not fields[-1].endswith("\n")):
                continue
        is_in_quotes ^= has_open_quote
        yield line


def remove_comment_rows(grid: Grid, layout: Layout) -> Grid:
    """Return `grid` with trimmed cells, and without empty rows and comments.

    A row that starts with # is data if it has the table's width, and starts with # and a digit or
    belongs to a table whose first column is not the place.
    """
    rows = [row for row in ([cell.strip() for cell in row] for row in grid) if any(row)]
    is_marked = [len(row[0]) > 1 and row[0][0] == "#" for row in rows]
    if not any(is_marked):
        return rows
    plain_rows = [row for row, marked in zip(rows, is_marked, strict=True) if not marked]
    head_rows = (plain_rows or rows)[:HEAD_ROW_COUNT]
    width, header = mode(map(len, head_rows)), max(head_rows[:5], key=layout.score_header)
    role_indices = layout.find_role_indices(header)
    header_index = rows.index(header) if role_indices or not header[0] else -1
    has_place_first = role_indices.get("place", 0) == 0 and role_indices.get("item") != 0

    def is_data(index: int, row: list[str]) -> bool:
        if index < header_index or len(row) < max(2, width - 1) or not any(row[1:]):
            return False
        if header_index < 0 and len(row) == width and layout.find_role_indices(row[:1]):
            return True
        return row[0][1].isdigit() or (len(row) >= width and not has_place_first)

    return [row for index, row in enumerate(rows) if not is_marked[index] or is_data(index, row)]


def trim_to_header(grid: Grid, layout: Layout) -> Grid:
    """Drop the rows before the header, and insert the corner cell that Gabmap and R omit."""
    filled_counts = [sum(map(bool, row)) for row in grid[:HEAD_ROW_COUNT]]
    min_count = max(max(filled_counts, default=0) / 2, min(2, max(filled_counts, default=0)))
    index = next((index for index, count in enumerate(filled_counts) if count >= min_count), 0)
    # In a narrow table, a title or a label with its value fills half of a row.
    for later_index in range(index + 1, min(index + 6, len(grid))):
        if max(filled_counts[index:later_index]) <= 2 < filled_counts[later_index] and (
            not _has_merged_cells(grid[index])
            and (not grid[later_index][0] or layout.find_role_indices(grid[later_index][:1]))
        ):
            index = later_index
    if index and _has_merged_cells(grid[index - 1]):
        index -= 1
    header, *rows = grid[index:] or [[]]
    if rows and _has_merged_cells(header):
        header, *rows = _join_header_rows(header, rows, layout)
    if rows and mode(map(len, rows[:HEAD_ROW_COUNT])) == len(header) + 1 and header[0]:
        has_trailing_separator = not any(row[-1] for row in rows if len(row) > len(header))
        header = header if has_trailing_separator else ["", *header]
    return [header, *rows]


def _has_merged_cells(row: list[str]) -> bool:
    """Return whether the labels of `row` are spread over its width, with empty cells between."""
    indices = [index for index, cell in enumerate(row) if cell and index]
    spans = [right - left for left, right in pairwise([*indices, len(row)])]
    return len(spans) > 1 and max(spans[:-1]) > 1 and spans[-1] <= 2 * max(spans[:-1])


def _join_header_rows(upper: list[str], rows: Grid, layout: Layout) -> Grid:
    """Return the header and data rows of a table whose merged header `upper` may have a subheader."""
    lower, *later_rows = rows
    if len(lower) != len(upper) or not later_rows:
        return [upper, *rows]
    has_lower_role = "place" in layout.find_role_indices(lower[:3])
    is_subheader = not lower[0] and all(row[0] for row in later_rows[:HEAD_ROW_COUNT])
    if not (has_lower_role or is_subheader):
        recurring_count = sum(
            any(row[index : index + 1] == [cell] for row in later_rows[:HEAD_ROW_COUNT])
            for index, cell in enumerate(lower)
        )
        if not upper[0] and not recurring_count and 2 * sum(map(bool, upper)) < len(upper):
            raise InputError(
                "its header has merged cells, and the next row may be a second header or a place. "
                "Write 'place' in the header row that names the items."
            )
        return [upper, *rows]
    groups = list(accumulate(upper[1:], lambda previous, name: name or previous, initial=upper[0]))
    labels = [label for group, label in zip(groups, lower, strict=True) if group and label]
    if len(set(labels)) == len(labels):  # the upper row only groups the items
        return [[label or name for name, label in zip(upper, lower, strict=True)], *later_rows]
    are_ordinals = all(map(_ORDINAL_REGEX.fullmatch, labels))
    header = [
        name if group and (are_ordinals or not label) else f"{group} {label}".strip()
        for name, group, label in zip(upper, groups, lower, strict=True)
    ]
    return [header, *later_rows]


def _expand_triangular_matrix(grid: Grid) -> Grid:
    """Convert a Gabmap difference file to a square grid. Return any other `grid` unchanged.

    The format has one value per line: the place count, the names, then the lower triangle.
    """
    place_count = int(grid[0][0]) if grid and len(grid[0]) == 1 and grid[0][0].isdecimal() else 0
    if not place_count or len(grid) != 1 + place_count * (place_count + 1) // 2:
        return grid
    names = [", ".join(row) for row in grid[1 : place_count + 1]]
    values = iter(grid[place_count + 1 :])
    rows = (
        [name, *(row[0] for row in islice(values, index)), "0", *[""] * (place_count - index - 1)]
        for index, name in enumerate(names)
    )
    return [["", *names], *rows]


def extract_table(cells: Grid, layout: Layout) -> SurveyTable | None:
    """Return the table in `cells`, or None if it has fewer than two rows or columns."""
    grid = remove_comment_rows(cells, layout)
    names = layout.user_column_names
    grid = [names, *grid] if names else trim_to_header(_expand_triangular_matrix(grid), layout)
    if len(grid) < 2 or len(grid[0]) < 2:
        return None
    header, extra_header_count = parse_qualtrics_header(grid[:3], layout)
    extra_headers, rows = grid[1 : 1 + extra_header_count], grid[1 + extra_header_count :]
    while header and not header[-1] and not any(any(row[len(header) - 1 :]) for row in rows):
        header = header[:-1]
    width = len(header)
    for row_number, row in enumerate(rows, 1):
        if len(row) < width or any(row[width:]):
            raise InputError(
                f"the row '{row[0][:50]}' has {len(row)} cells where {width} are expected (data row "
                f"{row_number:,}), so its answers may be under the wrong items. Give a missing "
                "answer an empty cell."
            )
    rows = [row[:width] for row in rows if row[:width] != grid[0][:width]]
    extra_headers = [[*row, *[""] * width][:width] for row in extra_headers]
    return SurveyTable(header, rows, extra_headers) if rows else None
