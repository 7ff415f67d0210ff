"""In-process resolution of locations to places."""

import numpy as np
import pandas as pd

from geolect.geography.places import resolve_places
from geolect.geography.regions import RegionLabeller
from geolect.runtime.tables import unpack_table
from support import read_seed

LABELLER = RegionLabeller(read_seed("german_towns"), read_seed("nuts2_divisions"))


def resolve_locations(*locations, unit="town", states=None):
    """Return the resolved place of each (name, latitude, longitude, country) in `locations`."""
    table = pd.DataFrame(locations, columns=["name", "latitude", "longitude", "country_code"])
    table = table.astype({"latitude": float, "longitude": float})
    table = table.assign(
        location_key=np.arange(len(table), dtype=np.uint64), row_count=1, state=states
    )
    districts = read_seed("city_districts").geoname_id
    result = resolve_places(table, LABELLER, districts=districts, unit=unit, grid_km=25)
    links = unpack_table(result, "locations").to_pandas().sort_values("location_key")
    return (
        unpack_table(result, "places")
        .to_pandas()
        .set_index("place_id")
        .loc[links.place_id]
        .reset_index()
    )
