"""Resolution of the corpus's locations to places."""

from collections.abc import Collection
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from scipy.spatial import KDTree

from geolect.errors import InputError
from geolect.geography.borders import infer_countries
from geolect.geography.countries import get_country_names
from geolect.geography.gazetteer import (
    compute_population_centroid,
    find_nearest_towns,
    load_towns,
    locate_area,
)
from geolect.geography.homonyms import REMOTE_KM, find_unreliable_matches
from geolect.geography.regions import RegionLabeller
from geolect.geography.sphere import (
    KM_PER_DEGREE,
    compute_distance_km,
    compute_place_points,
    convert_to_lat_lon,
)
from geolect.geography.town_names import GeocodeMatch, GeocodeQuery, find_towns
from geolect.runtime.tables import build_table, pack_tables
from geolect.text.names import normalise_name

SNAP_KM = 50
_POSITION_COLUMNS = ["latitude", "longitude", "country_code"]
SAME_PLACE_KM = 25  # same-name locations farther apart are separate places

LOCATIONS = pa.schema({"location_key": pa.uint64(), "place_id": pa.int32()})
PLACES = pa.schema(
    {
        "place_id": pa.int32(),
        "name": pa.string(),
        "kind": pa.string(),
        "latitude": pa.float64(),
        "longitude": pa.float64(),
        "country_code": pa.string(),
        "region_code": pa.string(),
        "gold_region": pa.string(),
        "is_in_gold_overlap": pa.bool_(),
        "location_note": pa.string(),
        "extra": pa.map_(pa.string(), pa.string()),
    }
)


def resolve_places(
    locations: pd.DataFrame,
    labeller: RegionLabeller,
    *,
    districts: Collection[int],
    unit: str,
    grid_km: float,
) -> pa.Table:
    """Return the packed tables `places` and `locations`, which maps each location to a place.

    `locations` has a row per distinct name, state, latitude, longitude and country_code, with
    location_key, row_count and optionally `extra` and `gold_region`. `districts` are GeoNames ids
    of city districts, which are excluded from snapping. Each step assigns its rows an `identity`;
    rows with the same identity become one place.
    """
    rows = locations.astype({"name": "string", "country_code": "string"})
    rows = rows.sort_values("location_key").assign(location_note=None)
    has_name, has_coordinates = rows.name.notna(), rows.latitude.notna()
    named_locations = _cluster_named_locations(rows[has_name & has_coordinates])
    unnamed_locations = _fill_missing_countries(rows[~has_name & has_coordinates])
    rows = pd.concat(
        [
            named_locations,
            _geocode_names(rows[has_name & ~has_coordinates], named_locations),
            _snap_to_towns(unnamed_locations, districts, grid_km)
            if unit == "town"
            else unnamed_locations,
            _snap_to_countries(rows[~has_name & ~has_coordinates]),
        ]
    )
    if unit != "town":
        is_movable = rows.latitude.notna() & (rows.kind != "country")
        aggregated_locations = _aggregate_to_unit(rows[is_movable], labeller, unit, grid_km)
        rows = pd.concat([rows[~is_movable], aggregated_locations])
    places = _label_places(_merge_by_identity(rows), labeller).astype(
        {"is_in_gold_overlap": "boolean"}
    )
    for column in {"extra", "gold_region"}.intersection(rows):
        places[column] = _get_unanimous_values(rows, column)
        places["is_in_gold_overlap"] &= column != "gold_region"
    links = {"location_key": rows.location_key, "place_id": rows.identity.map(places.place_id)}
    return pack_tables(
        places=build_table(PLACES, [dict(places)]), locations=build_table(LOCATIONS, [links])
    )


def _fill_missing_countries(locations: pd.DataFrame) -> pd.DataFrame:
    """Fill in missing countries from the coordinates, with a note if the country is uncertain."""
    inferred = infer_countries(locations[locations.country_code.isna()])
    return locations.assign(
        country_code=locations.country_code.astype(object).fillna(inferred.country_code),
        location_note=inferred.location_note,
    )


def _cluster_named_locations(locations: pd.DataFrame) -> pd.DataFrame:
    """Resolve names with coordinates: one place per name and spatial cluster."""
    keys = locations.name.map(
        {name: normalise_name(name) or name for name in locations.name.unique()}
    )
    keys = keys.astype("string")
    name_ids = pd.factorize(keys + "|" + locations.country_code.fillna(""))[0]
    # A fourth coordinate separates the names, so one radius query finds nearby locations with the
    # same name.
    cells, cell_indices = np.unique(
        np.column_stack([np.round(compute_place_points(locations) / 5) * 5, name_ids * 1e3]),
        axis=0,
        return_inverse=True,
    )
    pairs = KDTree(cells).query_pairs(SAME_PLACE_KM, output_type="ndarray").T
    graph = sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(cells),) * 2)
    cluster = sparse.csgraph.connected_components(graph, directed=False)[1][cell_indices]
    identity = "named " + pd.Series(cluster, locations.index).astype(str)
    return _fill_missing_countries(locations).assign(identity=identity, kind="named", key=keys)


def _geocode_names(locations: pd.DataFrame, named_locations: pd.DataFrame) -> pd.DataFrame:
    """Resolve names without coordinates, using `named_locations` first, then the gazetteer."""
    if locations.empty:
        return locations
    query_columns = locations[["name", "country_code", "state"]].astype(object)
    queries = [
        GeocodeQuery(*fields)
        for fields in query_columns.where(query_columns.notna(), None).to_numpy()
    ]
    corpus_places: dict[str, list[dict]] = {}
    for candidate in named_locations.drop_duplicates("identity")[
        ["key", "identity", *_POSITION_COLUMNS]
    ].to_dict("records"):
        corpus_places.setdefault(candidate.pop("key"), []).append(candidate)
    matches = find_towns(queries)
    town_rows = sorted({match.row for match in matches if match.row is not None})
    positions = load_towns().loc[town_rows, _POSITION_COLUMNS].to_dict("index")
    rows = []
    for index, ((name, country, state), match) in enumerate(zip(queries, matches, strict=True)):
        key = normalise_name(name)
        candidates = [
            candidate
            for candidate in corpus_places.get(key, [])
            if country in (None, candidate["country_code"])
        ]
        if state and match.row is not None and candidates:  # a candidate may be in another state
            distances_km = compute_distance_km(
                compute_place_points(pd.DataFrame(candidates)),
                compute_place_points(load_towns().loc[[match.row]]),
            )
            candidates = list(compress(candidates, distances_km <= SAME_PLACE_KM))
        fallback_identity = f"unplaced {key or name} {country} {state and normalise_name(state)}"
        if len(candidates) == 1:
            row, matches[index] = candidates[0], GeocodeMatch(None, None)
        elif match.division:
            code, admin1 = match.division
            row = dict(zip(_POSITION_COLUMNS, (*locate_area(code, admin1), code), strict=True))
            place_kind = "division" if admin1 else "country"
            row |= {"identity": f"{place_kind} {code}{admin1}", "kind": place_kind}
            row["location_note"] = match.note
        elif match.row is None:
            row = {
                "identity": fallback_identity,
                "country_code": country,
                "location_note": match.note,
            }
        else:
            row = positions[match.row] | {
                "identity": f"town {match.row}",
                "location_note": match.note,
            }
        rows.append({"kind": "named", "if_unplaced": fallback_identity} | row)
    columns = ["identity", "kind", *_POSITION_COLUMNS, "location_note", "if_unplaced"]
    geocoded_columns = pd.DataFrame(rows, locations.index, columns).astype(
        {"latitude": float, "longitude": float}
    )
    geocoded_locations = locations.assign(**geocoded_columns)
    rejection_reasons = find_unreliable_matches(geocoded_locations, matches, named_locations)
    rejected_locations = locations.loc[rejection_reasons.index].assign(
        identity=geocoded_locations.if_unplaced, kind="named", location_note=rejection_reasons
    )
    return (
        pd.concat([geocoded_locations.drop(rejection_reasons.index), rejected_locations])
        if len(rejection_reasons)
        else geocoded_locations
    )


def _snap_to_towns(
    locations: pd.DataFrame, districts: Collection[int], grid_km: float
) -> pd.DataFrame:
    """Resolve unnamed coordinates to the nearest town, or to a grid cell beyond `SNAP_KM`."""
    rows, distances_km = find_nearest_towns(
        compute_place_points(locations), locations.country_code, excluded_ids=districts
    )
    matched_towns = load_towns().loc[rows, ["name", "latitude", "longitude", "country_code"]]
    matched_towns = matched_towns.assign(
        identity="town " + matched_towns.index.astype(str)
    ).set_axis(locations.index)
    snapped_locations = locations.assign(kind="town", **matched_towns)[distances_km <= SNAP_KM]
    remote_locations = _snap_to_grid(locations[distances_km > SNAP_KM], grid_km)
    note = f"no town of its country lies within {SNAP_KM} km, so this is a grid cell"
    return pd.concat([snapped_locations, remote_locations.assign(location_note=note)])


def _snap_to_grid(locations: pd.DataFrame, grid_km: float) -> pd.DataFrame:
    """Assign `locations` to cells of about equal area.

    Each latitude band is divided into an integer number of cells.
    """
    height = grid_km / KM_PER_DEGREE
    latitude = ((np.floor(locations.latitude / height) + 0.5) * height).clip(-90, 90)
    width = 360 / np.maximum(1, np.round(360 * np.cos(np.radians(latitude)) / height))
    longitude = (np.floor((locations.longitude + 180) % 360 / width) + 0.5) * width - 180
    name = latitude.round(3).astype(str) + ", " + longitude.round(3).astype(str)
    identity = "grid " + name + " " + locations.country_code.astype(str)
    return locations.assign(
        name=name, latitude=latitude, longitude=longitude, identity=identity, kind="grid"
    )


def _snap_to_countries(locations: pd.DataFrame) -> pd.DataFrame:
    """Assign `locations` to their countries, each located at its population centroid."""
    codes, code_indices = np.unique(locations.country_code.to_numpy(str), return_inverse=True)
    centres = np.reshape([compute_population_centroid(code) for code in codes], (-1, 2))
    latitude, longitude = centres[code_indices].T
    return locations.assign(
        name=locations.country_code.map(get_country_names()),
        latitude=latitude,
        longitude=longitude,
        identity="country " + locations.country_code.astype(str),
        kind="country",
    )


def _aggregate_to_unit(
    locations: pd.DataFrame, labeller: RegionLabeller, unit: str, grid_km: float
) -> pd.DataFrame:
    locations = locations.assign(location_note=None)
    if unit == "grid":
        return _snap_to_grid(locations, grid_km)
    if unit == "country":
        return _snap_to_countries(locations)
    codes = pd.Series(labeller.get_region_codes(locations), locations.index, "str")
    region_locations = locations.assign(name=codes, identity="region " + codes, kind="region")
    return pd.concat(
        [region_locations[codes.notna()], _snap_to_grid(locations[codes.isna()], grid_km)]
    )


def _merge_by_identity(locations: pd.DataFrame) -> pd.DataFrame:
    """Return a row per identity, with its most frequent name and country and mean position."""
    locations = locations.sort_values("location_key")
    columns = ["identity", "name", "kind", "country_code", "location_note"]
    votes = locations.groupby(columns, dropna=False).row_count.sum().reset_index()
    votes = votes.sort_values("row_count", ascending=False, kind="stable")
    places = votes.drop_duplicates("identity").set_index("identity")
    weighted_points = pd.DataFrame(
        compute_place_points(locations) * locations.row_count.to_numpy()[:, None]
    )
    sums = (
        weighted_points.groupby(locations.identity.to_numpy())
        .sum(min_count=1)
        .reindex(places.index)
    )
    latitude, longitude = np.round(convert_to_lat_lon(sums.to_numpy(float)), 8)
    places = places.assign(latitude=latitude, longitude=longitude)
    places = places.sort_values(["country_code", "name", "latitude", "longitude", "identity"])
    return places.assign(place_id=np.arange(1, len(places) + 1))


def _get_unanimous_values(locations: pd.DataFrame, column: str) -> pd.Series:
    """Return the value of `column` for each identity whose non-null values are all equal."""
    non_null_rows = locations[locations[column].notna()]
    distinct_rows = non_null_rows.assign(shown=non_null_rows[column].map(str)).drop_duplicates(
        ["identity", "shown"]
    )
    return distinct_rows.drop_duplicates("identity", keep=False).set_index("identity")[column]


def _label_places(places: pd.DataFrame, labeller: RegionLabeller) -> pd.DataFrame:
    locations = places[places.latitude.notna() & (places.kind != "country")]
    gold_labels, is_in_overlap = labeller.get_atlas_areas(locations)
    labels = pd.DataFrame(
        {
            "region_code": np.where(
                locations.kind == "region", locations.name, labeller.get_region_codes(locations)
            ),
            "gold_region": gold_labels,
            "is_in_gold_overlap": is_in_overlap,
        },
        locations.index,
    )
    for areas, column, setting in (
        (labeller.regions, "region_code", "regions"),
        (labeller.atlas, "gold_region", "gold_regions"),
    ):
        if areas and len(labels) and labels[column].isna().all():
            raise InputError(
                f"No place lies in the polygons of {setting}. Is longitude their first axis?"
            )
    distances_km = find_nearest_towns(compute_place_points(locations), locations.country_code)[1]
    remote_notes = pd.Series(
        f"no town of its country lies within {REMOTE_KM} km",
        locations.index[distances_km > REMOTE_KM],
    )
    return places.join(labels).assign(
        location_note=places.location_note.astype(object).fillna(remote_notes)
    )
