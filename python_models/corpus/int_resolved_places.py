from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from geolect.build.models import Dbt, hide_input_tracebacks, read_settings
from geolect.corpus.lookups import add_place_columns, read_place_table
from geolect.geography.places import resolve_places
from geolect.geography.polygons import read_areas
from geolect.geography.regions import RegionLabeller


def model(dbt: Dbt, session: DuckDBPyConnection) -> pa.Table:
    dbt.config(
        meta={
            "settings": [
                "columns",
                "gold_column",
                "gold_regions",
                "gold_regions_field",
                "grid_km",
                "place_table",
                "place_unit",
                "regions",
                "regions_field",
                "survey",
                "survey_sheets",
            ]
        }
    )
    settings = read_settings(dbt.source("run", "settings"))
    locations = dbt.ref("int_locations").df()
    with hide_input_tracebacks():
        table = read_place_table(
            settings.place_table, settings.survey, settings.columns, settings.survey_sheets
        )
        if table:
            locations = add_place_columns(locations, table, settings.gold_column)
        regions, atlas = (
            read_areas(Path(path).expanduser(), field) if path else None
            for path, field in (
                (settings.regions, settings.regions_field),
                (settings.gold_regions, settings.gold_regions_field),
            )
        )
    districts = dbt.ref("city_districts").df()
    return resolve_places(
        locations,
        RegionLabeller(
            dbt.ref("german_towns").df(), dbt.ref("nuts2_divisions").df(), regions, atlas
        ),
        districts=districts.geoname_id,
        unit=settings.place_unit,
        grid_km=settings.grid_km,
    )
