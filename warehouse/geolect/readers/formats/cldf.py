"""CLDF word lists and structure data sets, read via their metadata. Only local files are opened.

pycldf downloads any table or dialect that the metadata gives as a URL, and takes 4.0 to 5.7 times
this parser's CPU time (benchmarks/readers.py).
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from geolect.errors import InputError
from geolect.readers.answer_cells import AnswerParser
from geolect.readers.answers import Respondent, convert_respondents
from geolect.readers.context import Decision, ReadContext
from geolect.readers.csvw import INHERITED_PROPERTIES, Column, Description, read_csvw_table

_ONTOLOGY_URL = "http://cldf.clld.org/"
_TABLE_TYPES = ("FormTable", "ValueTable", "LanguageTable", "ParameterTable", "CodeTable")
_ROLES = {
    "languageReference": "place",
    "parameterReference": "item",
    "form": "text",
    "value": "text",
}
_MAX_METADATA_BYTES = 10_000_000

Row = dict[str, str]


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per form or value."""
    return convert_respondents(iter_cldf_respondents(context))


def is_cldf(context: ReadContext) -> bool:
    """Return whether the file holds the metadata of a CLDF data set."""
    path = context.path
    with suppress(OSError, ValueError, AttributeError):
        if path.stat().st_size < _MAX_METADATA_BYTES and b"cldf.clld.org" in (
            content := path.read_bytes()
        ):
            return str(json.loads(content).get("dc:conformsTo")).startswith(_ONTOLOGY_URL)
    return False


def _parse_term(url: object) -> str:
    return str(url).partition("#")[2] if str(url).startswith(_ONTOLOGY_URL) else ""


def _read_table_specs(metadata_path: Path) -> dict[str, Description]:
    metadata_json = json.loads(metadata_path.read_bytes())
    inherited_keys = metadata_json.keys() & {"dialect", "tableSchema", *INHERITED_PROPERTIES}
    inherited = {key: metadata_json[key] for key in inherited_keys}
    tables = {
        _parse_term(table.get("dc:conformsTo")): inherited | table
        for table in metadata_json.get("tables", [])
    }
    return {name: tables[name] for name in _TABLE_TYPES if name in tables}


def _resolve_table_path(metadata_path: Path, table: Description) -> Path:
    path = metadata_path.parent / (name := str(table.get("url")))
    if Path(name).is_absolute() or ".." in Path(name).parts or not path.is_file():
        raise InputError(
            f"{metadata_path}: its table {name} is not a file in its directory. Extract or copy it."
        )
    return path


def list_table_files(metadata_path: Path) -> list[Path]:
    """Return the paths of the tables from which a data set's answers are read."""
    return [
        _resolve_table_path(metadata_path, table)
        for table in _read_table_specs(metadata_path).values()
    ]


def has_forms(metadata_path: Path) -> bool:
    """Return whether the data set is a word list."""
    return "FormTable" in _read_table_specs(metadata_path)


def _read_table(
    metadata_path: Path, table: Description | None
) -> tuple[dict[str, Column], Iterator[Row]]:
    """Return the columns and each row's non-empty cells, both keyed by CLDF term or else by name."""
    if table is None:
        return {}, iter(())
    columns, rows = read_csvw_table(_resolve_table_path(metadata_path, table), table)
    keys = [_parse_term(column.property_url) or column.name for column in columns]
    return dict(zip(keys, columns, strict=True)), (
        {key: cell for key, cell in zip(keys, row, strict=True) if cell} for row in rows
    )


def _index_rows_by_id(rows: Iterator[Row]) -> dict[str, Row]:
    """Return `rows` keyed by ID. Duplicate names get the ID appended."""
    named_rows = [{"name": row["id"]} | row for row in rows if "id" in row]
    name_counts = Counter(row["name"] for row in named_rows)
    return {
        row["id"]: row
        | ({"name": f"{row['name']} ({row['id']})"} if name_counts[row["name"]] > 1 else {})
        for row in named_rows
    }


def iter_cldf_respondents(context: ReadContext) -> Iterator[Respondent]:
    """Yield each form or value with its language's name and coordinates and its parameter name."""
    tables = _read_table_specs(context.path)
    if not (answer_table := tables.get("FormTable") or tables.get("ValueTable")):
        raise InputError(
            "it is not a CLDF word list or structure data set: it has no forms or values."
        )
    languages, items = (
        _index_rows_by_id(_read_table(context.path, tables.get(name))[1])
        for name in ("LanguageTable", "ParameterTable")
    )
    codes = {
        row.get("id"): row.get("name")
        for row in _read_table(context.path, tables.get("CodeTable"))[1]
    }
    columns, row_iterator = _read_table(context.path, answer_table)
    _record_columns(columns, context)

    def get_values(row: Row, term: str) -> list[str]:
        return columns[term].split_value(row[term]) if term in row else []

    def get_answers(row: Row) -> list[str]:
        names = [codes.get(code) for code in get_values(row, "codeReference")]
        code_names = [name for name in names if name and name != "?"]
        return get_values(row, "form") or code_names or get_values(row, "value")

    rows = [(row, get_answers(row)) for row in row_iterator]
    values = {answer for _, answers in rows for answer in answers}
    parser = AnswerParser(context, has_plus="+" in values)
    missing_codes = parser.find_missing_codes(values, has_numeric_codes=False)
    for row, answers in rows:
        answers[:] = [answer for answer in answers if answer not in missing_codes]
        category = "answered" if "parameterReference" in row else "rejected"
        parser.cell_counts[category if answers else "missing"] += 1
    parser.cell_counts["metadata"] = len(rows) * (len(columns) - 1)
    parser.record_decisions(has_declared_separators=True)
    for row, answers in rows:
        extra = {key: cell for key, cell in row.items() if key not in _ROLES or key == "value"}
        item_names = [
            items.get(item, {"name": item})["name"]
            for item in get_values(row, "parameterReference") or [""]
        ]
        for language in get_values(row, "languageReference") or [""]:
            place = languages.get(language, {"name": language})
            roles = {role: place[role] for role in ("latitude", "longitude") if role in place}
            pairs = [(item, answer) for item in item_names for answer in answers]
            yield Respondent(roles | {"place": place["name"]}, extra, pairs)


def _record_columns(columns: dict[str, Column], context: ReadContext) -> None:
    if not {"languageReference", "parameterReference"} <= columns.keys():
        raise InputError(
            "its table of forms or values has no column whose propertyUrl is languageReference or "
            "parameterReference."
        )
    for term, column in columns.items():
        role = "metadata" if term == "value" and "form" in columns else _ROLES.get(term, "metadata")
        context.record_decision(Decision("column", column.name, role, "the CLDF metadata", None))
