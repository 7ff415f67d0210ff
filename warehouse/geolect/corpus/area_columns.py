"""Use a column such as `province` as the place of a table that has no other location."""

import re
from collections.abc import Iterator
from itertools import chain

import pyarrow as pa

from geolect.corpus.fields import MapColumn
from geolect.corpus.roles import is_state_header
from geolect.geography.divisions import are_area_names
from geolect.readers.context import Decision, ReadContext
from geolect.text.names import fold_name

_AREA_HEADER_REGEX = re.compile(
    r"regi(?:one?|ao)|provin(?:cia|cie|z|si)|prefecture|estado|oblast|регион|область|จังหวัด"
    r"|省份?|都道府県"
)
# Fields from which `normalise_posts` or `place_table` derives a location.
_PLATFORM_LOCATION_REGEX = re.compile(r"geo\.|place[._]|subreddit|.*coordinates$")
_MAX_CHECKED_VALUES = 200


def add_area_place(batches: Iterator[pa.Table], context: ReadContext) -> Iterator[pa.Table]:
    """Yield `batches`, with a column `place` if the first has only a column of division names."""
    if (first_batch := next(batches, None)) is None:
        return
    name = None if "place" in context.layout.user_headers else _find_area_column(first_batch)
    reason = "it names states or provinces, and the file has no other location"
    for rows in chain([first_batch], batches):
        if name and "place" not in rows.column_names:
            context.record_decision(Decision("column", name, "place", reason, "columns"))
            places = _get_extra_fields(rows).lookup_first(name)
            # An empty `state` stops the column from also selecting a town within the division.
            yield rows.append_column("place", places).append_column(
                "state", pa.repeat("", len(rows))
            )
        else:
            yield rows


def _get_extra_fields(rows: pa.Table) -> MapColumn:
    return MapColumn(rows["extra"].combine_chunks())


def _find_area_column(rows: pa.Table) -> str | None:
    """Return the name of the only extra column with divisions, if `rows` have no location."""
    if "extra" not in rows.column_names or {"place", "latitude", "country"} & {*rows.column_names}:
        return None
    fields = _get_extra_fields(rows)
    if any(map(_PLATFORM_LOCATION_REGEX.match, fields.names)):
        return None
    names = [
        name
        for name in fields.names
        if (is_state_header(name) or _AREA_HEADER_REGEX.fullmatch(fold_name(name[:20])))
        and are_area_names(
            fields.lookup_first(name).drop_null().unique()[:_MAX_CHECKED_VALUES].to_pylist()
        )
    ]
    return names[0] if len(names) == 1 else None
