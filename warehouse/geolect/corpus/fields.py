"""Operations on map-typed columns, such as `extra`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geolect.readers.records import EXTRA_TYPE


class MapColumn:
    """A map-typed column and the set of keys that occur in it."""

    def __init__(self, extra: pa.Array) -> None:
        self._extra = extra
        self.names: set[str] = set(pc.unique(extra.keys).to_pylist())

    def lookup_first(self, *names: str) -> pa.Array:
        """Return, for each row, the value of the first key in `names` that the row contains."""
        candidates = [
            pc.map_lookup(self._extra, name, "first") for name in names if name in self.names
        ]
        return pc.coalesce(*candidates) if candidates else pa.nulls(len(self._extra), pa.string())


def merge_maps(primary_maps: pa.Array, secondary_maps: pa.Array) -> pa.Array:
    """Merge two map columns row by row. `primary_maps` takes precedence for duplicate keys."""
    entries_type = pa.list_(pa.struct({"key": pa.string(), "value": pa.string()}))
    entry_lists = [maps.cast(entries_type) for maps in (primary_maps, secondary_maps)]
    row_indices = np.concatenate(
        [
            np.repeat(np.arange(len(primary_maps)), _get_list_lengths(entry_list))
            for entry_list in entry_lists
        ]
    )
    keys, values = pa.concat_arrays([entry_list.flatten() for entry_list in entry_lists]).flatten()
    key_codes = keys.dictionary_encode().indices.to_numpy()
    unique_indices = np.unique(row_indices * (len(keys) + 1) + key_codes, return_index=True)[1]
    offsets = np.searchsorted(row_indices[unique_indices], np.arange(len(primary_maps) + 1))
    is_empty = pa.array(np.diff(offsets) == 0)
    return pa.MapArray.from_arrays(
        offsets, keys.take(unique_indices), values.take(unique_indices), EXTRA_TYPE, mask=is_empty
    )


def _get_list_lengths(lists: pa.Array) -> np.ndarray:
    return np.asarray(lists.value_lengths().fill_null(0))
