"""Join locations and extra columns from the author_table and place_table settings."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geolect.corpus.fields import MapColumn, merge_maps
from geolect.corpus.platforms import fill_point_coordinates
from geolect.corpus.roles import DEFAULT_HEADERS, Cells, extract_cells
from geolect.errors import InputError, format_suggestion
from geolect.geography.countries import lookup_country_code
from geolect.readers.context import Decisions, ReadContext, SurveyOptions
from geolect.readers.files import find_files
from geolect.readers.formats import workbooks
from geolect.readers.formats.survey_tables import read_sheets
from geolect.readers.layout import ColumnSpec, Layout
from geolect.readers.records import EXTRA_TYPE
from geolect.readers.registry import get_format, list_survey_suffixes, read_table, record_format
from geolect.readers.survey_sheets import ANSWERS, SITES, index_sites
from geolect.readers.table import wrap_read_errors
from geolect.readers.values import clean_labels, keep_where, map_distinct, mask_missing_values
from geolect.text.names import fold_name, normalise_name

LOCATION_ROLES = ("place", "latitude", "longitude", "country")
_NAME_HEADERS = {
    "author": ["speaker_code", "code", "id", "name"],
    "place": ["place_name", "subreddit", "name", "site", "place_id", "site_id", "code", "id"],
}
_SITE_SCHEMA = pa.schema(
    dict.fromkeys([*LOCATION_ROLES, "problem"], pa.string())
    | {"extra": EXTRA_TYPE, "row_number": pa.int64()}
)


@dataclass(frozen=True)
class LookupTable:
    """A table's cells by role, with row indices keyed by exact name and by normalised name."""

    cells: Cells
    row_indices: Mapping[str, Sequence[int]]

    def find_row_index(self, name: str, country: str | None = None) -> int | None:
        """Return the index of the unique row for `name`, or None. `country` disambiguates names."""
        matches = self.row_indices.get(name) or self.row_indices.get(
            _normalise_lookup_key(name), []
        )
        if country:
            countries = self.cells["country"]
            matches = [
                index
                for index in matches
                if lookup_country_code(countries[index].as_py() or country) == country
            ]
        return matches[0] if len(matches) == 1 else None

    def get_column(self, header: str) -> pa.Array:
        """Return the extra column named `header`, or the `country` column."""
        extra = self.cells["extra"]
        headers = {fold_name(name): name for name in pc.unique(extra.keys).to_pylist()}
        if fold_name(header) in headers:
            return clean_labels(pc.map_lookup(extra, headers[fold_name(header)], "first"))
        if fold_name(header) == "country" and self.cells["country"].drop_null():
            return self.cells["country"]
        hint = (
            format_suggestion(header, headers.values()) if headers else "It has no further columns."
        )
        raise InputError(f"place_table has no column '{header}', for setting gold_column. {hint}")


def _normalise_lookup_key(name: str) -> str:
    """Return `name` without case, punctuation or the leading zeros that spreadsheets drop."""
    return "\n" + (normalise_name(name).lstrip("0") or name)


def read_lookup(
    path: str | None, role: str, decisions: Decisions | None = None
) -> LookupTable | None:
    """Read the author or place table at `path`. Return None if `path` is not set.

    The reader adds its decisions to `decisions`.
    """
    if not path:
        return None
    roles = (
        ["author", *LOCATION_ROLES, "variety", "language"] if role == "author" else LOCATION_ROLES
    )
    headers = {name: DEFAULT_HEADERS[name] for name in roles}
    headers[role] = [*headers[role], *_NAME_HEADERS[role]]
    file = Path(path).expanduser()
    tables = _read_site_sheets(file, {}, SurveyOptions(), decisions) if role == "place" else []
    if not (
        tables := tables or list(read_table(file, Layout(headers, [role], setting=None), decisions))
    ):
        raise InputError(f"{path}: it has no rows.")
    return _build_lookup(tables, role, path)


def read_place_table(
    place_table: str | None, survey: list[str], columns: ColumnSpec, survey_sheets: list[str]
) -> LookupTable | None:
    """Read `place_table`, or else the sheets of sites in the workbooks of `survey`, if any."""
    if place_table:
        return read_lookup(place_table, "place")
    options = SurveyOptions(survey_sheets=survey_sheets)
    tables = [
        table
        for file in find_files(survey, list_survey_suffixes())
        for table in _read_site_sheets(file.path, columns, options)
    ]
    if not tables:
        return None
    sites = pa.concat_tables(tables)
    first_indices = np.unique(sites["place"].to_numpy(), return_index=True)[1]
    return _build_lookup([sites.take(first_indices)], "place", survey[0])


def _read_site_sheets(
    path: Path, columns: ColumnSpec, options: SurveyOptions, decisions: Decisions | None = None
) -> list[pa.Table]:
    """Return the sites of a workbook that has sheets of answers and of sites, or else []."""
    if get_format(path).name != "workbook":
        return []
    context = ReadContext(path, Layout(DEFAULT_HEADERS, [], columns), survey=options)
    record_format(context, get_format(path))
    sites = {}
    with suppress(InputError), wrap_read_errors(path):  # the file's main reader reports errors
        sheets = read_sheets(context, workbooks.read_grids)
        places = {place for sheet in sheets[ANSWERS] for place in sheet.get_places()}
        sites = index_sites(sheets[SITES], places)
    if sites and decisions is not None:
        decisions |= context.decisions
    rows = [
        {"place": key, **site.roles, "extra": list(site.extra.items()), "row_number": row_number}
        for row_number, (key, site) in enumerate(sites.items(), 1)
    ]
    return [pa.Table.from_pylist(rows, _SITE_SCHEMA)] if rows else []


def _build_lookup(tables: list[pa.Table], role: str, path: str) -> LookupTable:
    table = pa.concat_tables(tables, promote_options="default")
    for row in table.filter(table["problem"].is_valid()).slice(0, 1).to_pylist():
        raise InputError(f"{path}: row {row['row_number']:,} can't be used: {row['problem']}.")
    cells = extract_cells(table)
    cells |= fill_point_coordinates(cells, MapColumn(cells["extra"]))
    cells[role] = clean_labels(cells[role])
    row_indices: dict[str, list[int]] = {}
    first_rows: dict[tuple[str, str | None], dict] = {}
    for index, row in enumerate(pa.table(cells).drop_columns("row_number").to_pylist()):
        if (name := row[role]) is None:
            continue
        first_row = first_rows.setdefault((name, row["country"] if role == "place" else None), row)
        if first_row != row:
            raise InputError(f"{path}: it has two different rows for the {role} '{name}'.")
        for key in (name, _normalise_lookup_key(name)) if first_row is row else ():
            row_indices.setdefault(key, []).append(index)
    return LookupTable(cells, row_indices)


def join_authors(cells: Cells, authors: LookupTable) -> Cells:
    """Join each row to its author's columns. The author's location overrides the row's."""
    row_indices = map_distinct(clean_labels(cells["author"]), authors.find_row_index, pa.int64())
    lookup_cells = {role: column.take(row_indices) for role, column in authors.cells.items()}
    has_author_location = pc.coalesce(lookup_cells["place"], lookup_cells["latitude"]).is_valid()
    joined_cells = {
        role: pc.coalesce(cells[role], lookup_cells[role]) for role in ("variety", "language")
    }
    for role in LOCATION_ROLES:
        joined_cells[role] = pc.if_else(
            has_author_location, lookup_cells[role], pc.coalesce(cells[role], lookup_cells[role])
        )
    is_unknown = pc.and_(cells["author"].is_valid(), row_indices.is_null())
    for column, value in (
        ("problem_code", "unknown_author"),
        ("problem", "the speaker or author is not in author_table"),
    ):
        joined_cells[column] = pc.coalesce(cells[column], keep_where(is_unknown, value))
    return cells | joined_cells | {"extra": merge_maps(cells["extra"], lookup_cells["extra"])}


def join_places(cells: Cells, places: LookupTable) -> Cells:
    """Join each row to its place's columns. The row's coordinates take precedence."""
    subreddits = MapColumn(cells["extra"]).lookup_first("subreddit")
    names = pc.coalesce(clean_labels(cells["place"]), subreddits)
    countries = map_distinct(cells["country"], lookup_country_code, pa.string()).fill_null("")
    pairs = pc.binary_join_element_wise(names, countries, "\t")
    row_indices = map_distinct(
        pairs, lambda pair: places.find_row_index(*pair.split("\t")), pa.int64()
    )
    lookup_cells = {role: column.take(row_indices) for role, column in places.cells.items()}
    joined_cells = {role: pc.coalesce(cells[role], lookup_cells[role]) for role in LOCATION_ROLES}
    joined_cells["place"] = pc.coalesce(lookup_cells["place"], cells["place"])
    return cells | joined_cells | {"extra": merge_maps(cells["extra"], lookup_cells["extra"])}


def add_place_columns(
    locations: pd.DataFrame, places: LookupTable, gold_column: str | None
) -> pd.DataFrame:
    """Return `locations` with `extra` from `places`, and `gold_region` if `gold_column` is set."""
    lookup_keys = locations[["name", "country_code"]].astype("string").fillna("")
    row_indices = pa.array(
        [places.find_row_index(*pair) for pair in lookup_keys.itertuples(index=False)], pa.int64()
    )
    columns = {"extra": places.cells["extra"]}
    if gold_column:
        columns["gold_region"] = mask_missing_values(places.get_column(gold_column))
    return locations.assign(
        **{
            name: pd.Series(cells.take(row_indices).to_pylist(), locations.index, object)
            for name, cells in columns.items()
        }
    )
