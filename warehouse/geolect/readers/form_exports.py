"""The columns that Microsoft Forms, LimeSurvey and Qualtrics add, and their checkbox questions.

Their headers are translated, so an export is recognised by the order and the values of its columns.
"""

import re
from typing import NamedTuple

from geolect.readers.personal_columns import TIMESTAMPS
from geolect.readers.survey_grids import SurveyTable

_LANGUAGE_CODE = r"[a-z]{2,3}(?:-[A-Za-z]+){0,2}"
_CHECKED_VALUES = set("y yes ja oui sí sì si sim tak ano да evet kyllä igen 是 はい 1".split())  # noqa: SIM905
_UNCHECKED_VALUES = {"", "n/a", "0", "not selected", "nicht gewählt"}
_UNCHECKED_VALUES |= set("n no nein nee non não nie ne nej nei нет hayır ei nem 否 いいえ".split())  # noqa: SIM905
_SUBQUESTION_REGEX = re.compile(r"(.+?)\s*\[([^\[\]]+)\]", re.DOTALL)


class Checkbox(NamedTuple):
    """A column that holds one `option` of the checkbox question `item`."""

    item: str
    option: str

    def parse_cell(self, cell: str) -> str:
        """Return `option` if `cell` is checked, "" if it is unchecked, and else its own text."""
        key = cell.casefold()
        return self.option if key in _CHECKED_VALUES else "" if key in _UNCHECKED_VALUES else cell


class FormExport(NamedTuple):
    """The software that wrote a table, and the indices of its own and of its checkbox columns."""

    software: str
    system_indices: set[int]
    checkboxes: dict[int, Checkbox]


def detect_form_export(table: SurveyTable, personal: dict[int, str]) -> FormExport | None:
    """Return the form export that `table` is, or None. `personal` is the data kind by column."""
    if table.extra_headers:
        return _describe_qualtrics(table)
    time_indices = {index for index, kind in personal.items() if kind == TIMESTAMPS}
    if _matches_column(table, 0, r"\d+"):
        for index in (3, 2):
            if (
                _matches_column(table, index, _LANGUAGE_CODE)
                and _matches_column(table, index - 1, r"-?\d{1,3}")
                and (time_indices or _matches_column(table, index + 1, r"\d{5,}"))
            ):
                return _describe_limesurvey(table, index)
        if {1, 2} <= time_indices:
            return _describe_microsoft_forms(table)
    if time_indices & {0, 1} and table.header[min(time_indices)]:
        return FormExport("the form", _find_quiz_columns(table), {})
    return None


def _matches_column(table: SurveyTable, index: int, pattern: str) -> bool:
    """Return whether the column at `index` has values, and all of them match `pattern`."""
    values = set(table.get_column(index)) - {""} if index < len(table.header) else set()
    return bool(values) and all(re.fullmatch(pattern, value) for value in values)


def _find_quiz_columns(table: SurveyTable) -> set[int]:
    """Return the columns of points and feedback, whose headers repeat a question's."""
    questions = set(table.header) - {""}
    indices = {
        index for index, name in enumerate(table.header) if name.partition(" - ")[2] in questions
    }
    indices |= {
        index
        for index, name in enumerate(table.header)
        if (match := _SUBQUESTION_REGEX.fullmatch(name)) and match[1] in questions
    }
    score_pattern = r"[\d.,]+ / \d+"
    return indices | {index for index in (1, 2) if _matches_column(table, index, score_pattern)}


def _describe_microsoft_forms(table: SurveyTable) -> FormExport:
    has_account_columns = _matches_column(
        table, 3, r"(?i).*@.*|an[oôó]n[iy]m\w*|аноним\w*|匿名|익명"
    )
    indices = set(range(5 if has_account_columns else 3))
    quiz_indices = _find_quiz_columns(table)
    if quiz_indices and _matches_column(table, 5, r"\d+") and min(quiz_indices) > 6:
        indices.add(5)  # the total points
    return FormExport("Microsoft Forms", indices | quiz_indices, {})


def _describe_limesurvey(table: SurveyTable, language_index: int) -> FormExport:
    indices = set(range(language_index + 1))
    for index, pattern in enumerate((r"\d{4,}", r"(?=.*[\dA-Z])\w{10,}"), language_index + 1):
        values = list(filter(None, table.get_column(index))) if index < len(table.header) else []
        if _matches_column(table, index, pattern) and len(set(values)) == len(values):
            indices.add(index)  # the seed and the access token
    timing_start = len(table.header)
    for index in reversed(range(len(table.header))):
        if any(table.get_column(index)) and not _matches_column(table, index, r"\d+(?:[.,]\d+)?"):
            break
        if any(re.fullmatch(r"\d+[.,]\d\d+", cell) for cell in table.get_column(index)):
            timing_start = index
    indices |= set(range(timing_start, len(table.header)))
    subquestions: dict[str, dict[int, str]] = {}
    for index, name in enumerate(table.header):
        if match := _SUBQUESTION_REGEX.fullmatch(name):
            if re.search(r"(?i)(?:comment|kommentar|commentaire|comentario)$", match[2]):
                indices.add(index)
            else:
                subquestions.setdefault(match[1], {})[index] = match[2]
    checkboxes: dict[int, Checkbox] = {}
    for item, options in subquestions.items():
        values_by_index = {
            index: {cell.casefold() for cell in table.get_column(index)} for index in options
        }
        text_indices = [
            index
            for index, cells in values_by_index.items()
            if not cells <= _CHECKED_VALUES | _UNCHECKED_VALUES
        ]
        # Only the last option, "Other", can hold text. A single-choice question has only that one.
        if item in table.header or (
            len(options) > 1 + len(text_indices) and text_indices in ([], [max(options)])
        ):
            checkboxes |= {index: Checkbox(item, option) for index, option in options.items()}
    return FormExport("LimeSurvey", indices, checkboxes)


def _describe_qualtrics(table: SurveyTable) -> FormExport:
    indices, checkboxes = set(), {}
    for index, name in enumerate(table.header):
        import_id = table.extra_headers[-1][index]
        is_embedded_data = import_id.startswith('{"ImportId"') and '"QID' not in import_id
        if is_embedded_data or re.search(
            r"_DO(?:_|\b)|_(?:first.click|last.click|page.submit|click.count|browser|version"
            r"|operating.system|resolution)\b",
            f"{name} {import_id}",
            re.IGNORECASE,
        ):
            indices.add(index)
        elif '"choiceId"' in import_id:
            option = table.extra_headers[0][index].rpartition(" - ")[2]
            checkboxes[index] = Checkbox(name.rpartition("_")[0] or name, option)
    return FormExport("Qualtrics", indices, checkboxes)
