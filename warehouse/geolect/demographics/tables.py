"""Shared table reading for language counts and demographic indicators."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from geolect.errors import InputError
from geolect.geography.countries import lookup_country_code
from geolect.readers.files import find_files
from geolect.readers.layout import Layout
from geolect.readers.registry import Trait, has_trait, list_suffixes, read_table

_WORLD_BANK_METADATA_PATTERN = re.compile(
    r"^Metadata_(Country|Indicator)_|(Series|Country) ?- ?Metadata\."
)
COUNTRY_HEADERS = {
    "country": ["country_name", "nation", "name", "land"],
    "country_code": ["iso2", "iso3", "iso", "code", "geo"],
}


def find_table_files(patterns: Sequence[str]) -> list[Path]:
    """Return the table files that match `patterns`, which are paths, directories or globs."""
    return [
        file.path
        for file in find_files(patterns, list_suffixes(Trait.COUNTS))
        if has_trait(file.path, Trait.COUNTS)
        and not _WORLD_BANK_METADATA_PATTERN.search(file.path.name)
    ]


def iter_country_tables(
    patterns: Sequence[str], layout: Layout
) -> Iterator[tuple[Path, pd.DataFrame]]:
    """Yield each file's path and rows, with the columns `country_code` and `label`.

    `country_code` is resolved from the code, or else from the name. `label` is the unparsed input.
    """
    for path in find_table_files(patterns):
        if not (batches := list(read_table(path, layout))):
            raise InputError(f"{path}: it has no rows.")
        rows = pa.concat_tables(batches, promote_options="default").to_pandas()
        country_columns = rows.reindex(columns=list(COUNTRY_HEADERS)).astype(object)
        codes = country_columns.apply(
            lambda labels: labels.map(_lookup_country_codes(labels)).astype(object)
        )
        yield (
            path,
            rows.assign(
                country_code=codes.country_code.fillna(codes.country),
                label=country_columns.country.fillna(country_columns.country_code),
            ),
        )


def _lookup_country_codes(labels: pd.Series) -> Mapping[str, str | None]:
    return {label: lookup_country_code(label) for label in labels.dropna().unique()}
