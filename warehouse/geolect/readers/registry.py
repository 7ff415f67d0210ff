"""The registry of input formats. A format is one module in `formats` and one entry in `FORMATS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial
from pathlib import Path

import pyarrow as pa

from geolect.readers.context import Decision, Decisions, ReadContext
from geolect.readers.delimiters import COMMA_FIRST
from geolect.readers.formats import (
    captions,
    chat,
    cldf,
    conllu,
    crawl,
    delimited,
    elan,
    exmaralda,
    front_matter,
    json_records,
    parquet,
    plain_text,
    points,
    survey_tables,
    tei,
    textgrid,
    vertical,
    workbooks,
)
from geolect.readers.layout import Layout
from geolect.readers.streams import detect_encoding, get_format_suffix
from geolect.readers.table import wrap_read_errors

Reader = Callable[[ReadContext], Iterator[pa.Table]]


class Trait(Flag):
    """The uses and properties of a format."""

    NONE = 0
    CORPUS = auto()  # accepted by the setting `corpus`
    NEW_TEXT = auto()  # accepted as the input of a prediction command
    COUNTS = auto()  # accepted as language counts or demographic indicators
    TABLE = auto()  # has named columns, so it can be a lookup table
    BINARY = auto()  # has no text encoding to detect
    DIRECTORY_LABEL = auto()  # its directory's name is its default location
    SIBLING_LABEL = auto()  # as DIRECTORY_LABEL, if such files are in several directories
    OPTIONAL_LOCATION = auto()  # rows without a location are accepted
    ARROW_PARSED = auto()  # parsing releases the GIL, so threads suffice
    SHEETS = auto()  # holds several tables, which a preview reads the start of
    UNSHARDED = auto()  # each shard would parse the entire file in Python


@dataclass(frozen=True)
class Format:
    """An input format. Its readers yield batches as described in `read_table`.

    The entry without `detect` is the default for its `suffixes`, and supplies their traits before
    a file is opened. Entries with `detect` are tried first, in registry order. `read_survey` reads
    a file of the setting `survey`. `list_files` lists the files that a metadata file refers to.
    `is_corpus_file` filters the files of a directory, for a suffix that other kinds of file share.
    """

    name: str
    suffixes: tuple[str, ...]
    read: Reader
    traits: Trait = Trait.NONE
    detect: Callable[[ReadContext], bool] | None = None
    read_survey: Reader | None = None
    list_files: Callable[[Path], list[Path]] | None = None
    is_corpus_file: Callable[[ReadContext], bool] | None = None


_TABLE = Trait.CORPUS | Trait.NEW_TEXT | Trait.COUNTS | Trait.TABLE
_TRANSCRIPT = Trait.CORPUS | Trait.DIRECTORY_LABEL | Trait.UNSHARDED
_XML_TRANSCRIPT = _TRANSCRIPT | Trait.BINARY  # XML declares its encoding
_ANNOTATED = Trait.CORPUS | Trait.SIBLING_LABEL | Trait.UNSHARDED
_read_text_survey = partial(survey_tables.read_batches, read_grids=survey_tables.read_text_grids)
_read_parquet_survey = partial(survey_tables.read_batches, read_grids=parquet.read_grids)
_read_workbook_survey = partial(survey_tables.read_batches, read_grids=workbooks.read_grids)
_read_csv = partial(delimited.read_batches, delimiters=COMMA_FIRST)

SURVEY_TABLE = Format(
    "survey table",
    (".csv", ".tsv", ".tab", ".txt"),
    _read_text_survey,
    detect=lambda context: (
        not delimited.has_corpus_header(context) and survey_tables.is_survey(context)
    ),
)
TSV = Format(
    "TSV",
    (".tsv",),
    delimited.read_batches,
    _TABLE | Trait.ARROW_PARSED,
    read_survey=_read_text_survey,
)
PLAIN_TEXT = Format(
    "plain text",
    (".txt",),
    plain_text.read_batches,
    Trait.CORPUS | Trait.NEW_TEXT | Trait.DIRECTORY_LABEL,
    read_survey=_read_text_survey,
)
CONLLU = Format("CoNLL-U", (".conllu",), conllu.read_batches, _ANNOTATED | Trait.OPTIONAL_LOCATION)
FORMATS = (
    Format(
        "CLDF",
        (".json",),
        cldf.read_batches,
        detect=cldf.is_cldf,
        read_survey=cldf.read_batches,
        list_files=cldf.list_table_files,
    ),
    Format(
        "front matter",
        (".txt", ".md", ".csv", ".tsv", ".tab"),
        front_matter.read_batches,
        _TABLE,
        front_matter.has_front_matter,
    ),
    SURVEY_TABLE,
    Format("ELAN export", (".txt",), elan.read_export, _TRANSCRIPT, elan.is_tab_export),
    Format("delimited text", (".txt",), delimited.read_batches, _TABLE, delimited.is_table),
    PLAIN_TEXT,
    Format(
        "Markdown",
        (".md",),
        plain_text.read_batches,
        Trait.CORPUS | Trait.DIRECTORY_LABEL,
        is_corpus_file=front_matter.is_corpus_text,
    ),
    Format("CSV", (".csv",), _read_csv, _TABLE | Trait.ARROW_PARSED, read_survey=_read_text_survey),
    TSV,
    Format("TSV", (".tab",), delimited.read_batches, _TABLE, read_survey=_read_text_survey),
    Format(
        "Gabmap differences", (".dif", ".diff"), _read_text_survey, read_survey=_read_text_survey
    ),
    Format("JSON", (".jsonl", ".ndjson", ".json", ".geojsonl"), json_records.read_batches, _TABLE),
    Format(
        "Parquet",
        (".parquet",),
        parquet.read_batches,
        _TABLE | Trait.BINARY | Trait.ARROW_PARSED,
        read_survey=_read_parquet_survey,
    ),
    Format("GeoParquet", (".geoparquet",), parquet.read_batches, _TABLE | Trait.BINARY),
    Format(
        "workbook",
        (".xlsx", ".xlsm", ".xls", ".ods"),
        workbooks.read_batches,
        _TABLE | Trait.BINARY | Trait.SHEETS,
        read_survey=_read_workbook_survey,
    ),
    Format(
        "GeoJSON", (".geojson",), points.read_batches, Trait.CORPUS | Trait.TABLE | Trait.BINARY
    ),
    Format(
        "GIS layer",
        (".kml", ".kmz", ".gpkg", ".shp"),
        points.read_batches,
        Trait.TABLE | Trait.BINARY,
    ),
    CONLLU,
    Format("vertical", (".vrt", ".vert"), vertical.read_batches, _ANNOTATED),
    Format("ELAN", (".eaf",), elan.read_batches, _XML_TRANSCRIPT),
    Format("TextGrid", (".textgrid",), textgrid.read_batches, _TRANSCRIPT),
    Format("CHAT", (".cha",), chat.read_batches, _TRANSCRIPT),
    Format("captions", (".vtt", ".srt"), captions.read_batches, _TRANSCRIPT),
    Format("EXMARaLDA", (".exb",), exmaralda.read_batches, _XML_TRANSCRIPT),
    Format("EXMARaLDA", (".xml",), exmaralda.read_batches, _XML_TRANSCRIPT, exmaralda.is_exmaralda),
    Format("TEI", (".tei",), tei.read_batches, _XML_TRANSCRIPT),
    Format(
        "TEI",
        (".xml",),
        tei.read_batches,
        _XML_TRANSCRIPT,
        is_corpus_file=lambda context: (
            tei.is_transcript(context) or exmaralda.is_exmaralda(context)
        ),
    ),
    Format("web crawl", (".warc", ".wet"), crawl.read_batches, Trait.CORPUS | Trait.BINARY),
)
_DEFAULT_FORMATS = {
    suffix: entry for entry in FORMATS if not entry.detect for suffix in entry.suffixes
}
_UNKNOWN_FORMAT = Format("unknown", (), TSV.read, Trait.TABLE)


def get_format(path: Path) -> Format:
    """Return the default format for the suffix of `path`. An unknown suffix is delimited text."""
    return _DEFAULT_FORMATS.get(get_format_suffix(path), _UNKNOWN_FORMAT)


def has_trait(path: Path, trait: Trait) -> bool:
    """Return whether the default format for the suffix of `path` has `trait`."""
    return trait in get_format(path).traits


def list_suffixes(trait: Trait) -> list[str]:
    """Return the sorted suffixes whose default format has `trait`."""
    return sorted(suffix for suffix, entry in _DEFAULT_FORMATS.items() if trait in entry.traits)


def list_survey_suffixes() -> set[str]:
    """Return the suffixes that the setting `survey` accepts."""
    return {suffix for entry in FORMATS if entry.read_survey for suffix in entry.suffixes}


def detect_format(context: ReadContext, condition: Callable[[Format], object] = bool) -> Format:
    """Return the first format that meets `condition` and detects the content, or the default."""
    suffix = get_format_suffix(context.path)
    for entry in FORMATS:
        if entry.detect and suffix in entry.suffixes and condition(entry) and entry.detect(context):
            return entry
    return get_format(context.path)


def detect_data_set(path: Path) -> Format | None:
    """Return the format of the data set whose metadata file is `path`, or None for other files."""
    entry = detect_format(ReadContext(path, Layout({}, [])), lambda entry: entry.list_files)
    return entry if entry.list_files else None


def record_format(context: ReadContext, entry: Format) -> None:
    """Record in `context` that its file has the format `entry`."""
    reason = "its content" if entry.detect else "its file name's ending"
    setting = "survey" if entry is SURVEY_TABLE else None
    context.record_decision(Decision("format", "", entry.name, reason, setting))


def resolve_encoding(
    path: Path, encoding: str | None, decisions: Decisions, setting: str | None = "encoding"
) -> str | None:
    """Return `encoding` or the detected one, and add it to `decisions`. A binary file has none."""
    if has_trait(path, Trait.BINARY):
        return None
    reason = f"the setting {setting} says so" if encoding else "detected from its bytes"
    encoding = encoding or detect_encoding(path)
    decisions["encoding", ""] = Decision("encoding", "", encoding, reason, setting)
    return encoding


def read_survey(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row per answer of a file that is declared to be a survey."""
    entry = detect_format(context, lambda entry: entry.read_survey)
    record_format(context, entry)
    return (entry.read_survey or _read_text_survey)(context)


def read_table(
    path: Path, layout: Layout, decisions: Decisions | None = None
) -> Iterator[pa.Table]:
    """Yield the rows of `path` in batches. Cells are trimmed strings, or null if empty.

    A batch has a column for each role present, `row_number` (1-based, excluding the header and
    empty rows), `problem` (why the row is malformed) and `extra` (the remaining columns). A file
    whose suffix is not that of a table is read as delimited text. The reader adds its decisions to
    `decisions`.
    """
    entry = get_format(path) if has_trait(path, Trait.TABLE) else TSV
    with wrap_read_errors(path):
        if decisions is not None and Trait.BINARY not in entry.traits:
            encoding = resolve_encoding(path, layout.encoding, decisions, None)
            layout = replace(layout, encoding=encoding)
        context = ReadContext(path, layout, decisions={} if decisions is None else decisions)
        record_format(context, entry)
        yield from entry.read(context)
