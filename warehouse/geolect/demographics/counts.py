"""Reader for the setting `language_counts`: text volume per country, without the texts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from geolect.demographics.tables import COUNTRY_HEADERS, iter_country_tables
from geolect.errors import InputError
from geolect.readers.dates import TIMESTAMP_TYPE, is_day_first, parse_timestamps
from geolect.readers.layout import ColumnSpec, Layout
from geolect.readers.numbers import parse_numbers
from geolect.readers.table import wrap_read_errors
from geolect.runtime.tables import build_table
from geolect.text.languages import get_language_name, normalise_language_code

_HEADERS = COUNTRY_HEADERS | {
    "count": ["n", "words", "word_count", "tokens", "tweets", "documents", "posts", "total"],
    "month": ["date", "period", "year_month"],
    "year": [],
    "language": ["lang", "language_code"],
}
COUNTS = pa.schema(
    {
        **dict.fromkeys(["file", "label", "country_code", "language", "reason"], pa.string()),
        "row_number": pa.int64(),
        "month": TIMESTAMP_TYPE,
        "count": pa.float64(),
    }
)


def read_language_counts(
    patterns: Sequence[str], *, columns: ColumnSpec, date_order: str | None
) -> pa.Table:
    """Return a row per input row, with a rejection `reason` if it is invalid."""
    tables = [
        _parse_count_rows(*path_and_rows, date_order)
        for path_and_rows in iter_country_tables(
            patterns, Layout(_HEADERS, ["count"], columns, setting="count_columns")
        )
    ]
    if not tables:
        return COUNTS.empty_table()
    rows = pd.concat(tables, ignore_index=True)
    is_duplicate = rows.duplicated(["country_code", "month", "typed", "count", "details", "reason"])
    reasons = rows.reason.mask(is_duplicate & rows.reason.isna(), "it repeats an earlier row")
    return build_table(COUNTS, [dict(rows.assign(reason=reasons))])


def _parse_count_rows(path: Path, rows: pd.DataFrame, date_order: str | None) -> pd.DataFrame:
    with wrap_read_errors(path):
        if len(rows) and rows.label.isna().all():
            raise InputError("it has no column for country. Name it in the setting count_columns.")
        headers = {header for extra in rows.extra for header, _ in extra or ()}
        languages = [
            name
            for name in headers
            if get_language_name(normalise_language_code(name) or "") == name.title()
        ]
        if "language" not in rows and len(languages) > 1:
            raise InputError(
                "it has a column for each language. Give it a row for each, and a column language."
            )
        counts = parse_numbers(rows["count"], is_integer=True)
        months = _parse_months(rows, date_order) if "month" in rows else None
    raw_languages = pd.Series(rows.get("language", ""), rows.index).str.lower()
    error_masks = {
        "no country": rows.label.isna(),
        "unknown country": rows.country_code.isna(),
        "it is a total of other rows": raw_languages.isin(["total", "all", "sum"]),
        "no count": rows["count"].isna(),
        "the count is not a number of zero or more": ~(counts >= 0),
        "the month can't be read": months.isna() if months is not None else False,
    }
    reasons = pd.Series(
        np.select(list(error_masks.values()), list(error_masks), ""), rows.index, object
    )
    # Extra columns, such as a city, distinguish rows that must be summed. An unnamed row index does
    # not.
    is_itemised = months is not None or "language" in rows
    extra_details = [
        str([pair for pair in extra or () if not pair[0].startswith("column_")])
        for extra in rows.extra
    ]
    return rows[["row_number", "label", "country_code"]].assign(
        file=str(path),
        count=counts,
        month=months if months is not None else pd.Series(pd.NaT, rows.index, "datetime64[us]"),
        language=rows.language.map(normalise_language_code, na_action="ignore").astype(object)
        if "language" in rows
        else None,
        typed=raw_languages,  # nb and no share a code, but are not duplicates
        details=extra_details if is_itemised else "",
        reason=rows.problem.astype(object).fillna(reasons.mask(reasons == "")),
    )


def _parse_months(rows: pd.DataFrame, date_order: str | None) -> pd.Series:
    # Excel turns 2020-03 into Mar-20.
    cells = rows.month.str.replace(r"^([A-Za-z]{3})-(\d\d)$", r"\1 20\2", regex=True)
    cells = cells.mask(cells.str.fullmatch(r"\d{4}"))  # a year alone is not a valid month
    if "year" in rows:
        cells = cells.mask(cells.str.fullmatch(r"\d\d?"), rows.year + "-" + cells).mask(
            cells.str.isalpha(), cells + " " + rows.year
        )
    raw_dates = pa.array(cells, pa.string())
    # Counts are monthly, so the constant component of 01/03/2020 and 01/04/2020 is the day.
    for order, pattern in (("day_first", r"0?1[./-]"), ("month_first", r"\d\d?[./-]0?1[./-]")):
        if cells.nunique() > 1 and cells.dropna().str.match(pattern).all():
            date_order = date_order or order
    timestamps = parse_timestamps(raw_dates, day_first=is_day_first([raw_dates], date_order))
    return pd.Series(timestamps.to_pandas().to_numpy(), rows.index)
