"""The check that a file has columns from which a location can be derived."""

import pyarrow as pa
import pyarrow.compute as pc

from geolect.corpus.platforms import normalise_posts
from geolect.corpus.roles import extract_cells
from geolect.corpus.sources import ReadingRules
from geolect.errors import InputError

_LOCATION_SOURCE_ROLES = {"latitude", "place", "country", "url", "variety"}


def check_location_columns(rows: pa.Table, rules: ReadingRules, *, has_author_table: bool) -> None:
    """Raise `InputError` if a required location cannot be derived from a file's first `rows`."""
    roles = set(rows.schema.names)
    if len(roles & {"latitude", "longitude"}) == 1:
        missing_role = "longitude" if "latitude" in roles else "latitude"
        raise InputError(
            f"it has one coordinate but no column for {missing_role}. Name that column, as in "
            f"--set 'columns={{{missing_role}: my_header}}'."
        )
    if (
        roles & _LOCATION_SOURCE_ROLES
        or not rules.needs_location
        or (has_author_table and "author" in roles)
    ):
        return
    posts = normalise_posts(extract_cells(rows), rules.user_roles)
    is_post = pc.any(pc.is_in(posts["kind"], pa.array(["tweet", "post"]))).as_py()
    if (
        len(rows)
        and not is_post
        and not any(len(posts[role].drop_null()) for role in _LOCATION_SOURCE_ROLES)
    ):
        raise InputError(
            "it has no location column: latitude and longitude, place, country or url. Name one, "
            "as in --set 'columns={place: my_header}', give the speakers' places in author_table, "
            "or use --set needs_location=false."
        )
