"""Qualtrics exports, which have up to three header rows: names, questions and import IDs."""

import re

from geolect.errors import InputError
from geolect.readers.layout import Layout, normalise_header

_METADATA_COLUMNS = {"startdate", "recordeddate", "responseid"}
_GEOIP_COLUMNS = {"locationlatitude": "latitude", "locationlongitude": "longitude"}
# excludes "Other" text boxes, such as QID1_4_TEXT
_FREE_TEXT_ID_REGEX = re.compile(r'"QID\d+_TEXT"')


def parse_qualtrics_header(rows: list[list[str]], layout: Layout) -> tuple[list[str], int]:
    """Return the column names and the number of extra header rows, which is 0 for other files.

    If a survey has exactly one free-text question, it becomes the text column. Qualtrics' IP-based
    coordinates are used only if there is no other location column.
    """
    names, *following_rows = rows
    metadata_indices = [
        index for index, name in enumerate(names) if normalise_header(name) in _METADATA_COLUMNS
    ]
    extra_header_count, import_ids = 0, []
    for row in following_rows[:2]:
        if any(cell.startswith('{"ImportId"') for cell in row):
            import_ids = row
        elif not any(
            index < len(row) and normalise_header(row[index]) == normalise_header(names[index])
            for index in metadata_indices
        ):
            break
        extra_header_count += 1
    if not extra_header_count or layout.user_column_names:
        return names, extra_header_count
    role_indices, renames = layout.find_role_indices(names), {}
    free_text_indices = [
        index
        for index, cell in enumerate(import_ids[: len(names)])
        if _FREE_TEXT_ID_REGEX.search(cell)
    ]
    free_text_indices = [index for index in free_text_indices if index not in role_indices.values()]
    if (
        free_text_indices
        and "text" in layout.required
        and "text" not in [*role_indices, *layout.user_headers]
    ):
        if len(free_text_indices) > 1:
            question_preview = ", ".join(repr(names[index]) for index in free_text_indices[:24])
            raise InputError(
                f"it has several free-text questions: {question_preview}. Say which is the text, as in "
                f"--set 'columns={{text: {names[free_text_indices[-1]]}}}'."
            )
        renames[normalise_header(names[free_text_indices[0]])] = "text"
    if not role_indices.keys() & {"place", "latitude", "country"}:
        renames |= _GEOIP_COLUMNS
    return [renames.get(normalise_header(name), name) for name in names], extra_header_count
