"""Parse common date and time formats to UTC timestamps."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from geolect.errors import InputError
from geolect.readers.context import Decision
from geolect.readers.values import map_distinct

TIMESTAMP_TYPE = pa.timestamp("us")

_ISO_DATE_PATTERN = r"^\d{4}-\d\d-\d\d"
_NUMERIC_DATE_START = r"^\d\d?[./-]\s?\d\d?[./-]"
_MIN_ARROW_REGEX_CELLS = 50  # Arrow compiles the pattern at each call
_NUMERIC_DATE_REGEX = re.compile(r"(\d{1,2})([./-])\s?(\d{1,2})\2\s?(\d{4}|\d{2})(?!\d)")
_MONTH_REGEX = re.compile(r"^(\d{4})[M.]?(\d\d)$|^(\d\d?)\.(\d{4})$")  # dateutil misparses these
# dateutil parses GMT+2 as POSIX does, as UTC-2. JavaScript appends the time zone name.
_TIMEZONE_LABEL_REGEX = re.compile(r"(GMT|UTC) ?(?=[+-]\d)|(?<=\d) \([^)]+\)$")
_DOTTED_TIME_REGEX = re.compile(r"(?<=\d\d )(\d\d?)\.(\d\d)(?: Uhr)?$")
_UTC_OFFSET_HOURS = {
    "CET": 1,
    "CEST": 2,
    "MEZ": 1,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "BST": 1,
    "MSK": 3,
}
_UTC_OFFSET_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_UTC_OFFSET_SECONDS = {zone: 3600 * hours for zone, hours in _UTC_OFFSET_HOURS.items()}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)


def is_day_first(batches: Iterable[pa.Array | pa.ChunkedArray], date_order: str | None) -> bool:
    """Return whether a file's numeric dates, such as 01/02/2020, have the day first.

    `date_order` takes precedence, followed by any unambiguous date in `batches`. Dot-separated
    dates default to day first. Any other ambiguity raises `InputError`.
    """
    if date_order:
        return date_order == "day_first"
    observed_orders: set[bool] = set()
    ambiguous_dates: dict[str, str] = {}  # one example per separator
    cells = (cell for batch in batches for cell in pc.unique(batch).drop_null().to_pylist())
    for date in filter(None, map(_NUMERIC_DATE_REGEX.match, cells)):
        low, high = sorted([int(date[1]), int(date[3])])
        if low <= 12 < high <= 31:
            observed_orders.add(int(date[1]) > 12)
        elif low < high <= 12:
            ambiguous_dates.setdefault(date[2], date.string)
    for separator, cell in ambiguous_dates.items():
        if (observed_orders == {False}) if separator == "." else len(observed_orders) != 1:
            raise InputError(
                f"the date '{cell}' may have the day or the month first, and the other "
                "dates don't settle it. Use --set date_order=day_first or date_order=month_first."
            )
    return observed_orders != {False}


def explain_date_order(day_first: bool, date_order: str | None) -> Decision:
    """Return the decision for the result of `is_day_first` under the setting `date_order`."""
    role = "day first" if day_first else "month first"
    reason = "the setting date_order says so" if date_order else "it fits the file's dates"
    return Decision("date order", "", role, reason, "date_order")


def has_numeric_dates(cells: pa.Array | pa.ChunkedArray) -> bool:
    """Return whether any cell has a format such as 01/02/2020, where field order matters."""
    if len(cells) < _MIN_ARROW_REGEX_CELLS:
        return any(
            re.match(_NUMERIC_DATE_START, cell or "", re.ASCII) for cell in cells.to_pylist()
        )
    return bool(pc.any(pc.match_substring_regex(cells, _NUMERIC_DATE_START)).as_py())


def parse_timestamps(cells: pa.Array | pa.ChunkedArray, *, day_first: bool) -> pa.Array:
    """Parse `cells` to UTC timestamps. Invalid cells become null; naive times are taken as UTC."""
    distinct_values = pc.unique(cells)
    iso_values = pc.if_else(
        pc.match_substring_regex(distinct_values, _ISO_DATE_PATTERN), distinct_values, None
    ).to_pandas()
    iso_datetimes = pd.to_datetime(
        iso_values, format="ISO8601", utc=True, errors="coerce"
    ).dt.tz_localize(None)
    iso_timestamps = pa.array(iso_datetimes).cast(TIMESTAMP_TYPE, safe=False)
    remaining_values = pc.if_else(iso_timestamps.is_null(), distinct_values, None)
    fallback_timestamps = map_distinct(
        remaining_values, lambda cell: _parse_timestamp(cell, day_first), TIMESTAMP_TYPE
    )
    return pc.coalesce(iso_timestamps, fallback_timestamps).take(
        pc.index_in(cells, distinct_values)
    )


def _parse_timestamp(cell: str, day_first: bool) -> datetime | None:
    try:
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            days = float(cell.replace(",", "."))
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", cell):
            return _UNIX_EPOCH + timedelta(seconds=float(cell) / (1e3 if float(cell) > 1e11 else 1))
        cell = _MONTH_REGEX.sub(
            r"\1\4-\2\3-01", _TIMEZONE_LABEL_REGEX.sub("", cell.replace("·", ""))
        )
        cell = _DOTTED_TIME_REGEX.sub(r"\1:\2", cell)
        day_first &= bool(_NUMERIC_DATE_REGEX.match(cell))
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            timestamp = parser.parse(
                cell, default=datetime.min, dayfirst=day_first, tzinfos=_UTC_OFFSET_SECONDS
            )
        if timestamp.year < 1000:
            return None
        # 04.03.55 is 1955
        if timestamp.year > datetime.now().year and str(timestamp.year) not in cell:
            timestamp = timestamp.replace(year=timestamp.year - 100)
        return timestamp.astimezone(UTC).replace(tzinfo=None) if timestamp.tzinfo else timestamp
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        return None
