"""Find the column of a wide survey table that holds the place."""

import re
from collections.abc import Collection

from geolect.errors import InputError
from geolect.geography.divisions import are_area_names
from geolect.readers.layout import Layout, normalise_header
from geolect.readers.personal_columns import IDENTIFIERS, NAMES, is_personal_name_header
from geolect.readers.respondent_questions import is_origin_question, is_place_question
from geolect.readers.survey_grids import SurveyTable
from geolect.text.personal_data import is_full_name, is_given_name

_MAX_PLACE_INDEX = 10  # a later `town` is an item, if the first column can be the place
_CODE_REGEX = re.compile(r"#?[^\W\d]{0,5}[-_. ]?\d[\d.]*[a-z]?")
_CONCEPT_HEADERS = {"town", "city", "village", "place", "stadt", "ort", "name"}
_NON_PLACE_HEADERS = {"age", "gender", "sex", "email", "timestamp", "comment", "comments", "notes"}


def are_codes(values: Collection[str]) -> bool:
    """Return whether the distinct `values` are codes such as 17, K12 or GE-004."""
    return bool(values) and all(map(_CODE_REGEX.fullmatch, values))


def are_towns(values: Collection[str]) -> bool:
    """Return whether most of the distinct `values` are names in the gazetteer."""
    is_capitalised = 2 * sum(not value[0].islower() for value in values) > len(values) > 1
    if not is_capitalised or are_codes(values):
        return False
    from geolect.geography.gazetteer import load_towns  # deferred: it imports SciPy

    names = load_towns().name
    return bool(2 * names[names.isin(values)].nunique() > len(values))


def find_place_column(
    table: SurveyTable, layout: Layout, personal: dict[int, str], *, is_export: bool
) -> tuple[dict[int, str], list[int]]:
    """Return the reason for the place column by its index, and the other columns of site labels.

    `personal` is the kind of personal data by column index. The first result is empty if the table
    has no place column.
    """
    header = table.header
    header_roles = [layout.find_role_indices([name]) for name in header]
    named_indices = [index for index, roles in enumerate(header_roles) if "place" in roles]
    unnamed_count = next((index for index, name in enumerate(header) if name), 0)

    def get_values(index: int) -> set[str]:
        return set(table.get_column(index)) - {""}

    if is_export:
        if named_indices:
            return {named_indices[0]: "its header"}, []
        return _find_place_question(table), []
    is_numbered = all(row[0].isdigit() for row in table.rows)
    if unnamed_count and not (is_numbered and named_indices):
        candidates = list(range(unnamed_count))
        if unnamed_count in named_indices and (
            are_codes(get_values(0)) or are_towns(get_values(unnamed_count))
        ):
            candidates.append(unnamed_count)
    elif named_indices and named_indices[0] <= _MAX_PLACE_INDEX:
        candidates = named_indices[:1]
    elif question_reasons := _find_place_question(table):
        return question_reasons, []
    elif _can_be_place(
        table, header_roles[0], personal.get(0), has_named_place=bool(named_indices)
    ):
        candidates = [0]
    else:
        return dict.fromkeys(named_indices[:1], "its header"), []
    for index in range(candidates[-1] + 1, min(candidates[-1] + 4, len(header))):
        key, first_values = normalise_header(header[index]), get_values(candidates[0])
        if index in named_indices and key not in _CONCEPT_HEADERS:
            candidates.append(index)
        elif key in _CONCEPT_HEADERS or (index == 1 and header[0] and not named_indices):
            values = get_values(index)
            is_label = len(values) >= len(first_values) or key in _CONCEPT_HEADERS
            if is_label and are_towns(values):
                candidates.append(index)
        elif not header_roles[index].keys() & {"latitude", "longitude", "country"}:
            break
    if len(candidates) == 1:
        reason = "its header" if candidates[0] in named_indices else "it is the first column"
        return {candidates[0]: reason}, []

    def score_column(index: int) -> float:
        values = get_values(index)
        if personal.get(index) == NAMES and not are_towns(values):
            return 0
        # Names can be located, so they outrank codes unless they are much coarser.
        is_row_id = are_codes(values) and index not in named_indices
        return len(values) * (0.01 if is_row_id else 0.8 if are_codes(values) else 1)

    index = max(candidates, key=score_column)
    candidates.remove(index)
    return {index: "it is the most specific of the columns that name a site"}, candidates


def _find_place_question(table: SurveyTable) -> dict[int, str]:
    questions = table.extra_headers[0] if table.extra_headers else table.header
    indices = [index for index, question in enumerate(questions) if is_place_question(question)]
    indices = indices or [
        index
        for index, question in enumerate(questions)
        if len(question.split()) > 2
        and is_origin_question(question)
        and (are_area_names(values := set(table.get_column(index)) - {""}) or are_towns(values))
    ]
    if len(indices) > 1:
        names = [table.header[index] for index in indices]
        raise InputError(
            f"its place may be in {' or in '.join(repr(name[:80]) for name in names)}. Say which, "
            f"""as in --set 'columns={{place: "{names[0]}"}}'."""
        )
    return dict.fromkeys(indices, "it asks where the respondent is from")


def _can_be_place(
    table: SurveyTable, roles: Collection[str], kind: str | None, *, has_named_place: bool
) -> bool:
    """Return whether column 0 can be the place. It has `roles` and the personal data `kind`."""
    name, values = table.header[0], set(table.get_column(0))
    if roles or normalise_header(name) in _NON_PLACE_HEADERS:
        return False
    if has_named_place and (are_codes(values) or kind == IDENTIFIERS):
        return False
    if kind != NAMES:
        return kind in (None, IDENTIFIERS)
    # Sites are named after people too, so a header such as "Name" is not sufficient.
    people = {value for value in values if is_full_name(value) or is_given_name(value)}
    are_people = len(people) >= 0.7 * len(values) and not are_towns(people)
    return not (is_personal_name_header(name) or are_people)
