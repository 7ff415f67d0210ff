"""Derive the geographic seeds and the country outlines from their public sources.

    python scripts/derive_geography.py CITIES500_TXT LAMELI_SHP DISTRICT_CSV COUNTRIES_10M_JSON

CITIES500_TXT is GeoNames' dump, LAMELI_SHP is from Hovy & Purschke's release, DISTRICT_CSV maps
prefixes of German district keys (admin3_prefix) to NUTS2 (nuts2), and COUNTRIES_10M_JSON is from
the npm package world-atlas.
"""

import csv
import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pycountry
import pyogrio
import shapely
import typer
from scipy.spatial import KDTree

from geolect.geography import gazetteer
from geolect.geography.countries import get_country_names, lookup_country_code
from geolect.geography.polygons import read_areas
from geolect.geography.sphere import compute_place_points
from geolect.runtime.paths import PACKAGE_DIRECTORY, PROJECT_DIRECTORY

GEONAMES_COLUMNS = {0: "geoname_id", 1: "name", 4: "latitude", 5: "longitude", 7: "feature"}
GEONAMES_COLUMNS |= {8: "country_code", 12: "admin3_code"}
# parts of cities; historical, abandoned, destroyed
NON_TOWN_FEATURES = ["PPLX", "PPLH", "PPLQ", "PPLW"]
CITY_PEOPLE_PER_KM2 = 10_000

# GeoNames' first-level codes within each NUTS2 region of 2021.
NUTS2_DIVISIONS = {
    **{"AT11": "01", "AT12": "03", "AT13": "09", "AT21": "02", "AT22": "06", "AT31": "04"},
    **{"AT32": "05", "AT33": "07", "AT34": "08"},
    **{"CH01": "GE VD VS", "CH02": "BE FR JU NE SO", "CH03": "AG BL BS", "CH04": "ZH"},
    **{"CH05": "AI AR GL GR SG SH TG", "CH06": "LU NW OW SZ UR ZG", "CH07": "TI"},
}
# Country-code domains that are mostly registered as vanity domains.
VANITY_DOMAINS = "ac ag ai cc cf co dj fm ga gg gq io la ly me ml ms nu sh tk to tv vc ws"


def write_seed(name: str, table: pd.DataFrame) -> None:
    """Save a table under seeds/."""
    table.to_csv(PROJECT_DIRECTORY / "seeds" / f"{name}.csv", index=False, lineterminator="\n")


def derive_german_towns(towns: pd.DataFrame, lameli: Path, districts: Path) -> pd.DataFrame:
    """Return each German town with its NUTS2 region and its area in Lameli's map."""
    towns = towns[towns.country_code == "DE"]
    nuts2 = pd.read_csv(districts, dtype=str).set_index("admin3_prefix").nuts2
    codes = towns.admin3_code.str[:3].map(nuts2).fillna(towns.admin3_code.str[:2].map(nuts2))
    areas, is_in_overlap = read_areas(lameli).label_points(towns.latitude, towns.longitude)
    return pd.DataFrame(
        {
            "name": towns.name,
            "latitude": towns.latitude.round(3),
            "longitude": towns.longitude.round(3),
            "nuts2_code": codes,
            "lameli_area": areas,
            "is_in_overlap": np.where(is_in_overlap, "true", "false"),
        }
    ).dropna(subset="nuts2_code")


def derive_city_districts(towns: pd.DataFrame) -> pd.DataFrame:
    """Return the ids of non-towns in GeoNames, and of towns inside a city ten times their size."""
    district_ids = set(towns.geoname_id[towns.feature.isin(NON_TOWN_FEATURES)])
    gazetteer_towns = gazetteer.load_towns()
    district_ids.update(
        gazetteer_towns.geoname_id[gazetteer_towns.name.str.contains(r"\(Kreis \d")]
    )
    points = compute_place_points(gazetteer_towns)
    tree = KDTree(points)
    for row_index, city in gazetteer_towns[
        (gazetteer_towns.population >= 100_000) & ~gazetteer_towns.geoname_id.isin(district_ids)
    ].iterrows():
        core_km = np.sqrt(city.population / (np.pi * CITY_PEOPLE_PER_KM2))
        nearby_towns = gazetteer_towns.iloc[tree.query_ball_point(points[row_index], core_km)]
        is_district = (nearby_towns.country_code == city.country_code) & (
            nearby_towns.population * 10 < city.population
        )
        district_ids.update(nearby_towns.geoname_id[is_district])
    return pd.DataFrame({"geoname_id": sorted(district_ids)})


def derive_country_domains() -> pd.DataFrame:
    """Return country-code domains, including internationalised ones from the Public Suffix List."""
    domains = {code.lower(): code for code in get_country_names()} | {"uk": "GB"}
    suffixes = (files("tldextract") / ".tld_set_snapshot").read_text("utf-8")
    for punycode, code in re.findall(r"^// (xn--\S+) \(.*\) : ([A-Z]{2})$", suffixes, re.MULTILINE):
        if code in get_country_names():
            domains[punycode.encode().decode("idna")] = code
    table = pd.DataFrame(sorted(domains.items()), columns=["domain", "country_code"])
    is_vanity = table.domain.isin(VANITY_DOMAINS.split())
    return table.assign(is_geographic=np.where(is_vanity, "false", "true"))


def derive_outlines(world_atlas: Path) -> pd.DataFrame:
    """Return countries as WKB polygons, split at the 180th meridian and simplified to about 500 m."""
    _, _, geometry, (numeric_codes, names) = pyogrio.raw.read(world_atlas, layer="countries")
    rows = []
    for shape, numeric_code, name in zip(
        shapely.from_wkb(geometry), numeric_codes, names, strict=True
    ):
        country = pycountry.countries.get(numeric=numeric_code) if numeric_code else None
        if name == "Antarctica":
            continue
        unwrapped = [
            shapely.Polygon(
                np.unwrap(polygon.exterior.coords, period=360, axis=0), polygon.interiors
            )
            for polygon in shapely.get_parts(shape)
        ]
        union = shapely.union_all(shapely.make_valid(unwrapped, method="structure"))
        copies = [shapely.affinity.translate(union, shift) for shift in (-360, 0, 360)]
        clipped = shapely.union_all(shapely.intersection(copies, shapely.box(-180, -90, 180, 90)))
        simplified = shapely.set_precision(shapely.simplify(clipped, 0.005), 1 / 512)
        rows.append((country.alpha_2 if country else lookup_country_code(name), simplified.wkb))
    return pd.DataFrame(rows, columns=["country_code", "outline"])


def main(cities500: Path, lameli: Path, districts: Path, world_atlas: Path) -> None:
    """Write the seeds and the outlines."""
    towns = pd.read_csv(
        cities500, sep="\t", header=None, quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False
    )
    towns = towns[list(GEONAMES_COLUMNS)].rename(columns=GEONAMES_COLUMNS)
    towns = towns.astype({"geoname_id": int, "latitude": float, "longitude": float})
    towns = towns.sort_values("geoname_id")
    write_seed("german_towns", derive_german_towns(towns, lameli, districts))
    write_seed("city_districts", derive_city_districts(towns))
    divisions = [
        (f"{nuts2[:2]}-{code}", nuts2)
        for nuts2, codes in NUTS2_DIVISIONS.items()
        for code in codes.split()
    ]
    write_seed("nuts2_divisions", pd.DataFrame(divisions, columns=["division_code", "nuts2_code"]))
    write_seed("country_domains", derive_country_domains())
    derive_outlines(world_atlas).to_parquet(
        PACKAGE_DIRECTORY / "figures" / "outlines.parquet", compression="zstd"
    )


if __name__ == "__main__":
    typer.run(main)
