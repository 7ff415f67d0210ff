"""Read a table as its CSVW description says (https://www.w3.org/TR/tabular-metadata/)."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from geolect.errors import InputError
from geolect.readers.streams import iter_lines

Description = dict[str, Any]
INHERITED_PROPERTIES = ("null", "default", "separator")


class Column(NamedTuple):
    """A column's header and the CSVW properties that determine its values."""

    name: str
    property_url: str | None
    null_values: list[str]
    default: str
    separator: str | None

    def parse_cell(self, cell: str) -> str:
        """Return the trimmed `cell` or the default, or "" if it is null."""
        value = cell.strip() or self.default
        return "" if value in self.null_values or cell in self.null_values else value

    def split_value(self, value: str) -> list[str]:
        """Return the non-null members of a list `value`, or `value` alone without a separator."""
        members = map(self.parse_cell, value.split(self.separator)) if self.separator else [value]
        return list(filter(None, members)) if value else []


def _list_strings(value: Any) -> list[str]:
    """Return the strings in a string, a list, or a mapping from language to either."""
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return [string for member in members for string in _list_strings(member)]
    return [] if value is None else [str(value)]


def read_csvw_table(path: Path, table: Description) -> tuple[list[Column], Iterator[list[str]]]:
    """Return the columns of the file at `path`, and the parsed cells of its data rows."""
    dialect, schema = table.get("dialect") or {}, table.get("tableSchema") or {}
    if not (isinstance(dialect, dict) and isinstance(schema, dict)):
        raise InputError(
            f"the dialect or tableSchema of {path.name} is a URL. Copy it into the metadata file."
        )
    descriptions = [column for column in schema.get("columns", []) if not column.get("virtual")]
    rows = _iter_rows(path, dialect, len(descriptions))
    header_count = dialect.get("headerRowCount", int(dialect.get("header", True)))
    headers = [cell.strip() for row in list(islice(rows, header_count))[:1] for cell in row]
    descriptions_by_header = {
        header: description
        for key in ("titles", "name")
        for description in descriptions
        for header in _list_strings(description.get(key))
    }
    if descriptions_by_header.keys() & set(headers) or not descriptions:
        descriptions = [descriptions_by_header.get(name, {"name": name}) for name in headers]
    elif headers and any("titles" in description for description in descriptions):
        raise InputError(f"the header of {path.name} has none of the columns in the metadata.")
    columns = []
    for index, description in enumerate(descriptions):
        properties = table | schema | description
        names = _list_strings(description.get("name") or description.get("titles"))
        columns.append(
            Column(
                names[0] if names else f"column_{index + 1}",
                description.get("propertyUrl"),
                _list_strings(properties.get("null")),
                str(properties.get("default") or ""),
                properties.get("separator"),
            )
        )
    return columns, _parse_rows(rows, columns, path)


def _iter_rows(path: Path, dialect: Description, column_count: int) -> Iterator[list[str]]:
    """Yield the header and data rows, without the rows and columns that `dialect` skips."""
    quote = dialect.get("quoteChar", '"')
    lines = iter_lines(path, (dialect.get("encoding") or "utf-8").replace("-BOM", ""))
    prefix, delimiter = dialect.get("commentPrefix", "#"), dialect.get("delimiter") or ","
    is_row_start = True

    def iter_data_lines() -> Iterator[str]:
        nonlocal is_row_start
        for line in islice(lines, dialect.get("skipRows", 0), None):
            # The two CSVW specifications disagree on the default prefix, so a complete row is data.
            is_comment = is_row_start and prefix and line.startswith(prefix)
            if is_comment and (
                "commentPrefix" in dialect or line.count(delimiter) + 1 < column_count
            ):
                continue
            is_row_start = False
            yield line

    try:
        for row in csv.reader(
            iter_data_lines(),
            delimiter=delimiter,
            quotechar=quote,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            escapechar=None if dialect.get("doubleQuote", True) else "\\",
            skipinitialspace=dialect.get("skipInitialSpace", False),
            strict=True,
        ):
            is_row_start = True
            if any(row):
                yield row[dialect.get("skipColumns", 0) :]
    except (csv.Error, TypeError) as error:
        raise InputError(f"{path.name} can't be parsed with its dialect: {error}.") from None


def _parse_rows(
    rows: Iterator[list[str]], columns: list[Column], path: Path
) -> Iterator[list[str]]:
    for row_number, row in enumerate(rows, 1):
        if any(row[len(columns) :]):
            raise InputError(
                f"row {row_number:,} of {path.name} has {len(row)} cells where {len(columns)} are "
                "expected."
            )
        row += [""] * (len(columns) - len(row))
        yield [column.parse_cell(cell) for column, cell in zip(columns, row, strict=False)]
