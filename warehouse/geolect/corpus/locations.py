"""Parse and validate the location of each row."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geolect.corpus.coordinates import are_valid_coordinates
from geolect.corpus.fields import MapColumn
from geolect.corpus.roles import Cells, is_state_header
from geolect.corpus.sites import extract_site
from geolect.corpus.sources import ReadingRules
from geolect.geography.countries import lookup_country_code
from geolect.readers.formats.crawl import NO_COUNTRY_MESSAGE
from geolect.readers.numbers import parse_degrees
from geolect.readers.values import (
    clean_labels,
    keep_where,
    map_distinct,
    mask_missing_values,
)


def parse_country_codes(labels: pa.Array, file_keys: np.ndarray) -> pa.Array:
    """Convert `labels` to country codes.

    NA means Namibia, unless the file's other labels are all longer than two characters; then it is
    R's missing value.
    """
    is_na, lengths = (
        np.array(pc.equal(labels, "NA").fill_null(False)),
        np.array(pc.utf8_length(labels).fill_null(0)),
    )
    if is_na.any():
        has_codes = np.isin(file_keys, file_keys[~is_na & (lengths > 0) & (lengths <= 2)])
        labels = keep_where(
            ~is_na | has_codes | ~np.isin(file_keys, file_keys[lengths > 2]), labels
        )
    return map_distinct(labels, lookup_country_code, pa.string())


def _extract_states(extra: pa.Array) -> pa.Array:
    """Return the values of a column such as `state`, which also remains in `extra`."""
    fields = MapColumn(extra)
    return fields.lookup_first(*sorted(filter(is_state_header, fields.names)))


def parse_location(
    cells: Cells, rules: ReadingRules, *, is_swapped: np.ndarray, is_o_west: bool
) -> tuple[Cells, pa.Array]:
    """Return the valid location columns, and a per-row error message for invalid values."""
    site = map_distinct(cells["url"], extract_site, pa.string())
    place = mask_missing_values(clean_labels(cells["place"]))
    named_country = parse_country_codes(cells["country"], cells["file_key"].to_numpy())
    latitude = parse_degrees(cells["latitude"])
    longitude = parse_degrees(cells["longitude"], is_o_west=is_o_west)
    latitude, longitude = np.where(is_swapped, [longitude, latitude], [latitude, longitude])
    is_valid = are_valid_coordinates(latitude, longitude)
    has_coordinates = np.array(pc.or_(cells["latitude"].is_valid(), cells["longitude"].is_valid()))
    # The URL's domain is the weakest location evidence, so it is used only as a fallback.
    lacks_location = ~is_valid & np.array(pc.and_(place.is_null(), named_country.is_null()))
    domain_country = map_distinct(
        keep_where(lacks_location, cells["url"]), rules.infer_country, pa.string()
    )
    country = pc.coalesce(named_country, domain_country)
    is_unknown_country = pc.and_(
        mask_missing_values(cells["country"]).is_valid(), named_country.is_null()
    )
    error_messages = pc.coalesce(
        keep_where((latitude == 0) & (longitude == 0), "the coordinates are 0, 0"),
        keep_where(
            has_coordinates & np.isnan(latitude + longitude), "the coordinates are not two numbers"
        ),
        keep_where(has_coordinates & ~is_valid, "the coordinates are out of range"),
        keep_where(
            is_unknown_country,
            pc.binary_join_element_wise("unknown country", cells["country"], ": "),
        ),
        keep_where(
            lacks_location & np.array(pc.and_(cells["url"].is_valid(), country.is_null())),
            NO_COUNTRY_MESSAGE,
        ),
    )
    location = {
        "latitude": pa.array(latitude, mask=~is_valid),
        "longitude": pa.array(longitude, mask=~is_valid),
        "place": place,
        "state": keep_where(
            ~is_valid, pc.coalesce(cells["state"], _extract_states(cells["extra"]))
        ),
        "country_code": country,
        "site": site,
    }
    return location, error_messages
