"""The decisions made in reading the settings author_table and place_table."""

import pyarrow as pa

from geolect.corpus.lookups import read_lookup
from geolect.readers.context import Decision, Decisions

LOOKUP_ROLES = {"author_table": "author", "place_table": "place"}  # the key role of each setting

_SCHEMA = pa.schema(
    {"input": pa.string(), "position": pa.int32(), **dict.fromkeys(Decision._fields, pa.string())}
)


def describe_lookup_columns(**paths: str | None) -> pa.Table:
    """Return a row per decision for each lookup table in `paths`, which is keyed by setting."""
    rows = []
    for setting, path in paths.items():
        decisions: Decisions = {}
        read_lookup(path, LOOKUP_ROLES[setting], decisions)
        rows += [
            {"input": setting, "position": position, **decision._asdict()}
            for position, decision in enumerate(decisions.values(), 1)
        ]
    return pa.Table.from_pylist(rows, _SCHEMA)
