"""Reader for the setting `demographics`: population, GDP per head, internet use and speakers."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa

from geolect.demographics.tables import COUNTRY_HEADERS, iter_country_tables
from geolect.errors import InputError, format_suggestion
from geolect.geography.countries import get_country_names
from geolect.readers.layout import Layout
from geolect.readers.numbers import parse_numbers
from geolect.readers.table import wrap_read_errors
from geolect.runtime.tables import build_table

# World Bank indicator codes. A longer code is a different series, such as growth or the female
# share.
_INDICATOR_PATTERNS = {
    r"SP\.POP\.TOTL": "population",
    r"NY\.GDP\.PCAP(?:\.PP)?(?:\.[CK]D)?": "gdp_per_head",
    r"IT\.NET\.USER\.ZS": "internet_share",
}
_HEADERS = COUNTRY_HEADERS | {
    "population": ["pop", "population_total"],
    "gdp_per_head": ["gdp_per_capita", "per_capita_gdp"],
    "internet_share": ["internet_users", "internet_use", "percent_internet_access", "internet"],
    "speakers": ["speaker_count", "number_of_speakers"],
    "indicator": ["indicator_code", "series_code"],
    "year": ["time"],
    "value": [],
}
_AGGREGATE_PATTERN = (  # the World Bank's groups of countries
    "income|IBRD|IDA|dividend|[Ss]mall states|OECD|HIPC|UN classification|Fragile|Not classified|Euro"
    "|Arab World|Asia|Africa.+|Sub-Saharan|Latin America|North America|Middle East|Channel Islands"
)
_SERIES_NAMES = {"Indicator Name", "Series Name"}
INDICATOR_VALUES = pa.schema(
    {
        "country_code": pa.string(),
        "indicator": pa.string(),
        "year": pa.int32(),
        "value": pa.float64(),
    }
)


def read_indicators(patterns: Sequence[str]) -> pa.Table:
    """Return the latest value per country and indicator, excluding aggregates such as WLD.

    A file has either a column per indicator or a World Bank layout. That layout has a column per
    year, or the columns year and value, with the indicator code in a column or in the file name.
    """
    frames = []
    for path, rows in iter_country_tables(patterns, Layout(_HEADERS, [])):
        with wrap_read_errors(path):
            _validate_rows(rows)
            rows = rows[rows.country_code.notna()]
            file_frames = [
                _parse_indicator_values(observations)
                for observations in _iter_indicator_rows(path, rows)
                if len(observations)
            ]
            if not file_frames and (series_label := _get_series_label(path, rows)):
                raise InputError(
                    f"it holds {series_label}, and not population (SP.POP.TOTL), "
                    "GDP per head in dollars "
                    "(NY.GDP.PCAP.CD) or internet use (IT.NET.USER.ZS)."
                )
            if not file_frames:
                raise InputError(
                    "it has no figures for countries. It needs a country column and one of "
                    f"{', '.join(_INDICATOR_PATTERNS.values())} and speakers, "
                    "or the World Bank's layout."
                )
        frames += file_frames
    if not frames:
        return INDICATOR_VALUES.empty_table()
    observations = pd.concat(frames, ignore_index=True).dropna(subset="value").drop_duplicates()
    years = observations.year.fillna(0)
    latest_rows = observations[
        years == years.groupby([observations.country_code, observations.indicator]).transform("max")
    ]
    if len(conflicts := latest_rows[latest_rows.duplicated(["country_code", "indicator"])]):
        raise InputError(
            "The demographics give two figures for the "
            f"{conflicts.indicator.iloc[0]} of {conflicts.country_code.iloc[0]}."
        )
    return build_table(
        INDICATOR_VALUES, [dict(latest_rows.sort_values(["country_code", "indicator"]))]
    )


def _get_series_label(path: Path, rows: pd.DataFrame) -> str | None:
    """Return the quoted name or code of the World Bank series in a file, or None."""
    names = (value for extra in rows.extra for key, value in extra or () if key in _SERIES_NAMES)
    codes = (
        rows.indicator.dropna() if "indicator" in rows else re.findall(r"API_([A-Z.]+)", path.name)
    )
    return next((f"'{label}'" for label in chain(names, codes)), None)


def _validate_rows(rows: pd.DataFrame) -> None:
    """Raise `InputError` if a column or country in `rows` would be silently ignored."""
    headers = {header for extra in rows.extra for header, _ in extra or ()}
    for indicator, prefix in zip(
        _INDICATOR_PATTERNS.values(), ("pop", "gdp", "internet"), strict=True
    ):
        similar_headers = sorted(header for header in headers if header.lower().startswith(prefix))
        if similar_headers and indicator not in rows:
            raise InputError(
                f"if its column '{similar_headers[0]}' is to be used, call it {indicator}, "
                "in plain units."
            )
    has_values = (
        rows.reindex(columns=[*_INDICATOR_PATTERNS.values(), "speakers"]).notna().any(axis=1)
    )
    unknown_labels = rows.label[has_values & rows.country_code.isna()].dropna().astype(str)
    for label in unknown_labels[
        ~unknown_labels.str.lower().isin(["world", "total"])
        & (unknown_labels.str.len() > 3)
        & ~unknown_labels.str.contains(_AGGREGATE_PATTERN)
    ]:
        raise InputError(
            f"'{label}' is no country. {format_suggestion(label, get_country_names().values())}"
        )


def _iter_indicator_rows(path: Path, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield a frame of country_code, indicator, year and unparsed value per indicator."""
    if len(malformed_rows := rows[rows.problem.notna()]):
        raise InputError(
            f"row {malformed_rows.row_number.iloc[0]}: {malformed_rows.problem.iloc[0]}."
        )
    key_columns = rows.reindex(columns=["country_code", "year"])
    if "speakers" in rows:
        yield key_columns.assign(indicator="speakers", value=rows.speakers)
    for code, indicator in _INDICATOR_PATTERNS.items():
        if indicator in rows:
            yield key_columns.assign(indicator=indicator, value=rows[indicator])
            continue
        indicator_rows = rows[
            pd.Series(rows.get("indicator", path.name), rows.index)
            .str.upper()
            .str.contains(code + r"(?!\.?[A-Z]{2}(?![A-Z])|[A-Z])", na=False)
        ]
        if "value" in rows:
            yield key_columns.loc[indicator_rows.index].assign(
                indicator=indicator, value=indicator_rows.value
            )
        else:
            cells = [
                (country, header[:4], indicator, value)
                for country, extra in zip(
                    indicator_rows.country_code, indicator_rows.extra, strict=True
                )
                for header, value in extra or ()
                if re.match(r"\d{4}\b", header)
            ]
            yield pd.DataFrame(cells, columns=["country_code", "year", "indicator", "value"])


def _parse_indicator_values(observations: pd.DataFrame) -> pd.DataFrame:
    indicator = observations.indicator.iloc[0]
    values = parse_numbers(
        observations.value.astype("string").str.rstrip("% "),
        is_integer=indicator in ("population", "speakers"),
    )
    raw_values = observations.value.astype("string")
    for cell in raw_values[values.isna() & raw_values.str.contains(r"\d", na=False)]:
        raise InputError(f"its {indicator} '{cell}' is not a number.")
    if indicator == "population" and values.median() < 100_000:
        raise InputError("its populations seem to be in thousands or millions. Give them in full.")
    if indicator == "gdp_per_head" and values.median() < 50:
        raise InputError("its GDP per head seems to be a rate or in thousands. Give it in dollars.")
    if indicator == "internet_share" and values.max() > 1:
        values = values / 100
    return observations.assign(
        value=values.where(values >= 0), year=pd.to_numeric(observations.year, errors="coerce")
    )
