"""Read the start of input files as a build would, for `geolect inspect`."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from geolect.corpus.location_columns import check_location_columns
from geolect.corpus.lookup_columns import LOOKUP_ROLES
from geolect.corpus.lookups import read_lookup
from geolect.corpus.platform_fields import explain_platform_fields
from geolect.corpus.platforms import normalise_posts
from geolect.corpus.roles import DEFAULT_HEADERS, extract_cells
from geolect.corpus.sources import (
    ReadingRules,
    SourceFile,
    find_sources,
    find_surveys,
    iter_source_rows,
)
from geolect.errors import InputError
from geolect.readers.context import LEFT_OUT_ROLE, Decision, Decisions, SurveyOptions
from geolect.readers.dates import explain_date_order, has_numeric_dates, is_day_first
from geolect.readers.registry import Trait, has_trait
from geolect.settings import Settings
from geolect.text.alphabet import Alphabet

_SKIPPED_FILE = Decision(
    "file", "", LEFT_OUT_ROLE, "it is a note, or its ending is not that of a corpus", "corpus"
)
_RULE_SETTINGS = Settings.model_fields.keys() & {field.name for field in fields(ReadingRules)}
_PREVIEW_COLUMNS = ["row_number", *DEFAULT_HEADERS, "problem", "extra"]


class FilePreview(NamedTuple):
    """The decisions and first rows of a file of the setting `input`, and the error that stops it."""

    path: Path
    input: str
    decisions: list[Decision]
    rows: list[dict]
    error: str | None = None


def iter_previews(settings: Settings, row_count: int) -> Iterator[FilePreview]:
    """Yield a preview with `row_count` rows of each corpus file, survey and lookup table."""
    authors = None
    with suppress(InputError):  # the preview of the table reports it
        authors = read_lookup(settings.author_table, "author")
    sources, skipped_paths = find_sources(settings.corpus, settings.columns)
    rules = ReadingRules(
        **{name: getattr(settings, name) for name in _RULE_SETTINGS},
        country_by_domain={},
        keeps_interviewers=settings.keep_interviewers,
        survey_options=SurveyOptions.from_settings(settings),
        is_single_file=len(sources) == 1,
        alphabet=Alphabet.from_settings(dict(settings)),
        authors=authors,
    )
    for setting, files in (("corpus", sources), ("survey", find_surveys(settings.survey))):
        for source in files:
            yield _preview_source(source, setting, rules, row_count, bool(settings.author_table))
    for setting in LOOKUP_ROLES:
        if path := getattr(settings, setting):
            yield _preview_lookup(Path(path), setting, row_count)
    for path in skipped_paths:
        yield FilePreview(path, "corpus", [_SKIPPED_FILE], [])


def _preview_source(
    source: SourceFile, setting: str, rules: ReadingRules, row_count: int, has_author_table: bool
) -> FilePreview:
    decisions: Decisions = {}
    try:
        batches = iter_source_rows(source, rules, decisions, is_preview=True)
        rows = next(filter(len, batches), None)
        if setting == "corpus" and has_trait(source.path, Trait.SHEETS):
            deque(batches, 0)  # each sheet has its own columns
        if rows is not None and not has_trait(source.path, Trait.OPTIONAL_LOCATION):
            check_location_columns(rows, rules, has_author_table=has_author_table)
    except InputError as error:
        message = str(error).removeprefix(f"{source.path}: ")
        return FilePreview(source.path, setting, list(decisions.values()), [], message)
    entries = list(explain_platform_fields(decisions, rules.user_roles).values())
    if rows is None:
        return FilePreview(source.path, setting, entries, [])
    if "posted_at" in rows.column_names and has_numeric_dates(rows["posted_at"]):
        entries.append(_preview_date_order(rows["posted_at"], rules.date_order))
    posts = normalise_posts(extract_cells(rows.slice(0, row_count)), rules.user_roles)
    return FilePreview(source.path, setting, entries, _list_rows(pa.table(posts)))


def _preview_lookup(path: Path, setting: str, row_count: int) -> FilePreview:
    decisions: Decisions = {}
    try:
        table = read_lookup(str(path), LOOKUP_ROLES[setting], decisions)
    except InputError as error:
        message = str(error).removeprefix(f"{path}: ")
        return FilePreview(path, setting, list(decisions.values()), [], message)
    rows = _list_rows(pa.table(table.cells).slice(0, row_count)) if table else []
    return FilePreview(path, setting, list(decisions.values()), rows)


def _preview_date_order(dates: pa.ChunkedArray, date_order: str | None) -> Decision:
    try:
        return explain_date_order(is_day_first([dates], date_order), date_order)
    except InputError:
        reason = "the first rows fit both orders; a build stops unless a later date settles it"
        return Decision("date order", "", "unknown", reason, "date_order")


def _list_rows(rows: pa.Table) -> list[dict]:
    names = [name for name in _PREVIEW_COLUMNS if name in rows.column_names]
    filled_names = [name for name in names if rows[name].null_count < len(rows)]
    return [
        row | {"extra": dict(row["extra"] or ())} if "extra" in row else row
        for row in rows.select(filled_names).to_pylist()
    ]
