"""Assignment of locations to administrative regions and atlas areas."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from geolect.geography.gazetteer import find_nearest_towns, load_towns
from geolect.geography.polygons import LabelledPolygons
from geolect.geography.sphere import compute_place_points

_COAST_TOLERANCE_KM = 5


@dataclass(frozen=True)
class RegionLabeller:
    """Labels locations, which are rows with latitude, longitude and country_code.

    The polygons `regions` and `atlas`, if given, override the seeds `german_towns` and
    `nuts2_divisions`.
    """

    german_towns: pd.DataFrame
    nuts2_divisions: pd.DataFrame
    regions: LabelledPolygons | None = None
    atlas: LabelledPolygons | None = None

    def get_region_codes(self, locations: pd.DataFrame) -> np.ndarray:
        """Return NUTS2 codes in Germany, Austria and Switzerland, and codes like US-CA elsewhere."""
        if self.regions:
            return self.regions.label_points(
                locations.latitude, locations.longitude, tolerance_km=_COAST_TOLERANCE_KM
            )[0]
        rows, _ = find_nearest_towns(compute_place_points(locations), locations.country_code)
        matched_towns = load_towns().loc[rows]
        divisions = (matched_towns.country_code + "-" + matched_towns.admin1_code).str.rstrip("-")
        nuts2 = divisions.map(self.nuts2_divisions.set_index("division_code").nuts2_code)
        codes = nuts2.fillna(divisions).to_numpy(object)
        return np.where(
            locations.country_code == "DE",
            self._find_nearest_german_towns(locations).nuts2_code,
            codes,
        )

    def get_atlas_areas(self, locations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return each location's atlas area (null outside the atlas) and an overlap mask."""
        if self.atlas:
            return self.atlas.label_points(locations.latitude, locations.longitude)
        matched_towns, is_german = (
            self._find_nearest_german_towns(locations),
            (locations.country_code == "DE").to_numpy(),
        )
        areas = matched_towns.lameli_area.where(is_german).to_numpy(object)
        return areas, matched_towns.is_in_overlap.to_numpy(bool) & is_german

    def _find_nearest_german_towns(self, locations: pd.DataFrame) -> pd.DataFrame:
        tree = KDTree(compute_place_points(self.german_towns))
        return self.german_towns.iloc[tree.query(compute_place_points(locations))[1]]
