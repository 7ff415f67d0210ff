"""`geolect inspect` and `geolect.inspect`: how input files would be read, without a build."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from geolect.corpus.preview import FilePreview, iter_previews
from geolect.errors import InputError
from geolect.settings import PATH_SETTINGS, get_default_settings, validate_settings
from geolect.text.escaping import escape_control_characters

_MAX_CELL_LENGTH = 100
_MAX_ALIGNED_WIDTH = 50
_INPUT_COLUMNS = ["file", "column_name", "role", "reason", "kind", "setting", "input", "position"]


@dataclass(frozen=True, repr=False)
class Inspection:
    """The result of `inspect`. Printing it gives the output of `geolect inspect`."""

    previews: list[FilePreview]

    @property
    def columns(self) -> pd.DataFrame:
        """The decisions, with the columns of the table `input_columns`."""
        rows = [
            (str(preview.path), name or None, role, reason, kind, setting, preview.input, position)
            for preview in self.previews
            for position, (kind, name, role, reason, setting) in enumerate(preview.decisions, 1)
        ]
        return pd.DataFrame(rows, columns=_INPUT_COLUMNS)

    @property
    def rows(self) -> pd.DataFrame:
        """The first rows of each file, as text, with `file` and a column for each role."""
        return pd.DataFrame(
            {"file": str(preview.path), **row} for preview in self.previews for row in preview.rows
        )

    @property
    def errors(self) -> dict[str, str]:
        """The error message of each file that can't be read, by path."""
        return {str(preview.path): preview.error for preview in self.previews if preview.error}

    def __repr__(self) -> str:
        return "\n\n".join(map(format_preview, self.previews))


def inspect(
    corpus: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    *,
    row_count: int = 5,
    **settings: Any,
) -> Inspection:
    """Show how files, directories or globs would be read, without building a study.

    Further keywords are settings, as in `geolect.build`. The result has the decisions in `columns`,
    the first `row_count` rows of each file in `rows`, and the files that can't be read in `errors`.
    """
    settings |= {"corpus": corpus} if corpus else {}
    return Inspection(list(preview_inputs(settings, row_count)))


def preview_inputs(overrides: Mapping[str, Any], row_count: int) -> Iterator[FilePreview]:
    """Validate the settings `overrides`, and return a preview of each input file that they name."""
    if row_count < 0:
        raise InputError(f"row_count can't be {row_count}: it should be 0 or more.")
    paths = {
        name: os.fspath(value)
        for name, value in overrides.items()
        if name in PATH_SETTINGS and isinstance(value, os.PathLike)
    }
    settings = validate_settings(get_default_settings() | dict(overrides) | paths)
    if not (settings.corpus or settings.survey or settings.author_table or settings.place_table):
        raise InputError("Name a file, as in: geolect inspect posts.csv, or --set survey=FILE.")
    return iter_previews(settings, row_count)


def format_preview(preview: FilePreview) -> str:
    """Return the decisions and rows of `preview` as text that is safe to print in a terminal."""
    lines = [f"{_escape_line(str(preview.path))} ({preview.input})"]
    table = [
        [_format_cell(f"{kind} {name}".strip()), role, reason, setting or ""]
        for kind, name, role, reason, setting in preview.decisions
    ]
    table = [list(map(_escape_line, row)) for row in [["", "taken for", "why", "setting"], *table]]
    widths = [min(max(map(len, cells)), _MAX_ALIGNED_WIDTH) for cells in zip(*table, strict=True)]
    for row in table if preview.decisions else ():
        lines.append("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    for record in preview.rows:
        cells = {role: cell for role, cell in record.items() if cell and role != "row_number"}
        lines.append(f"  row {record.get('row_number', '')}")
        lines += [f"    {role:<9}  {_format_cell(cell)}" for role, cell in cells.items()]
    if preview.error:
        lines.append(f"  Error: {_escape_line(preview.error)}")
    return "\n".join(lines)


def _format_cell(cell: str | dict[str, str]) -> str:
    if isinstance(cell, dict):
        cell = "; ".join(f"{name}: {value}" for name, value in cell.items())
    return _escape_line(cell[:_MAX_CELL_LENGTH]) + " …" * (len(cell) > _MAX_CELL_LENGTH)


def _escape_line(text: str) -> str:
    return escape_control_characters(text).replace("\n", r"\n").replace("\t", r"\t")
