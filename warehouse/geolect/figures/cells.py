"""The Voronoi cell of each place on a map, and the edges between cells."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree, Voronoi

from geolect.figures.frame import Plane


def _compute_cell_sites(places: pd.DataFrame) -> tuple[np.ndarray, float]:
    """Return jittered, distinct coordinates of shape (n_places, 2), and the maximum cell radius."""
    coordinates = places[["x", "y"]].to_numpy(float)
    pixel_size = Plane.fit_places(places).pixel_size  # independent of the style's size and extent
    coordinates = coordinates + np.random.default_rng(0).normal(
        0, pixel_size * 1e-3, coordinates.shape
    )
    spacing = KDTree(coordinates).query(coordinates, k=[min(4, len(coordinates))])[0]
    return coordinates, float(np.clip(np.quantile(spacing, 0.75), 7 * pixel_size, 45 * pixel_size))


def compute_cells(plane: Plane, places: pd.DataFrame) -> np.ndarray:
    """Return each projected place's Voronoi cell, clipped to land and to a maximum radius.

    A place of kind `country` gets its outline instead.
    """
    coordinates, max_radius = _compute_cell_sites(places)
    points = shapely.points(coordinates)
    envelope = shapely.multipoints(points).envelope.buffer(2 * max_radius)
    diagram = shapely.voronoi_polygons(
        shapely.multipoints(points), extend_to=envelope, ordered=True
    )
    polygons = shapely.get_parts(diagram)
    radii = shapely.hausdorff_distance(polygons, points)
    exceeds_radius = radii > max_radius
    polygons[exceeds_radius] = shapely.intersection(
        polygons[exceeds_radius], shapely.buffer(points[exceeds_radius], max_radius, quad_segs=4)
    )
    land = plane.land
    for index in np.flatnonzero(~shapely.contains(land, polygons)):
        nearby_land = shapely.clip_by_rect(
            land, *polygons[index].buffer(max_radius / 100, quad_segs=1).bounds
        )
        land_polygon = polygons[index] & shapely.make_valid(
            nearby_land, method="structure", keep_collapsed=False
        )
        # an island that is missing from the outlines
        if land_polygon.area < polygons[index].area / 10:
            land_polygon |= polygons[index] & points[index].buffer(max_radius / 2, quad_segs=4)
        polygons[index] = shapely.make_valid(land_polygon, method="structure", keep_collapsed=False)
    outlines = places.country_code.map(plane.countries.set_index("country_code").outline)
    areas = shapely.area(outlines.astype(object).where(outlines.notna(), None))
    return np.where(
        (places.kind == "country") & (areas > (5 * plane.pixel_size) ** 2), outlines, polygons
    )


def compute_edges(plane: Plane, places: pd.DataFrame) -> pd.DataFrame:
    """Return `place_id`, `other_place_id` and the shared `line` of each pair of adjacent cells."""
    coordinates, max_radius = _compute_cell_sites(places)
    corner_distance = np.ptp(coordinates, axis=0).max() + 10 * max_radius
    corners = coordinates.mean(axis=0) + 2 * corner_distance * np.array(
        [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    )
    diagram = Voronoi(np.vstack([coordinates, corners]))
    is_inner = (diagram.ridge_points < len(coordinates)).all(axis=1)
    pairs = diagram.ridge_points[is_inner]
    endpoints = diagram.vertices[np.array(diagram.ridge_vertices)[is_inner]]
    # An edge lies on the perpendicular bisector of two places, clipped to `max_radius` from them.
    midpoints, displacements = (
        coordinates[pairs].mean(axis=1),
        coordinates[pairs[:, 1]] - coordinates[pairs[:, 0]],
    )
    distances = np.linalg.norm(displacements, axis=1, keepdims=True)
    directions = displacements[:, ::-1] * [-1, 1] / distances
    max_offsets = np.sqrt(np.maximum(max_radius**2 - distances**2 / 4, 0))
    offsets = np.einsum("pek,pk->pe", endpoints - midpoints[:, None], directions).clip(
        -max_offsets, max_offsets
    )
    endpoints = (midpoints[:, None] + offsets[..., None] * directions[:, None]).round(4)
    is_on_land = shapely.contains_xy(plane.land, endpoints.mean(axis=1))
    is_town = (places.kind != "country").to_numpy()[pairs].all(axis=1)
    is_valid = (endpoints[:, 0] != endpoints[:, 1]).any(axis=1) & is_on_land & is_town
    place_ids = places.place_id.to_numpy()[pairs[is_valid]]
    return pd.DataFrame(
        {
            "place_id": place_ids[:, 0],
            "other_place_id": place_ids[:, 1],
            "line": shapely.linestrings(endpoints[is_valid]),
        }
    )
