"""Colour-blind-safe palettes, and the assignment of colours to regions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points
from geolect.study.style import Style

# Okabe & Ito's seven colours, then five of Paul Tol's.
CATEGORY_COLORS = [
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#bbbbbb", "#117733", "#ffccbb"),
]

_PALETTES = {
    "standard": CATEGORY_COLORS,
    "muted": [  # Paul Tol's
        *("#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288", "#aa4499", "#44aa99", "#999933"),
        *("#882255", "#661100", "#6699cc", "#888888"),
    ],
    "grey": ["#484848", "#b4b4b4", "#7e7e7e", "#202020", "#9a9a9a", "#646464"],
}
_RAMPS = {"muted": ["#f3e7b0", "#44aa99", "#332288"], "grey": ["#b4b4b4", "#101010"]}

# Linear RGB as seen with full colour vision, protanopia and deuteranopia (Machado et al. 2009).
_VISION_MATRICES = np.array(
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ]
)


def _parse_hex_colors(colors: Sequence[str]) -> np.ndarray:
    return np.array([list(bytes.fromhex(color[1:])) for color in colors]) / 255


def format_hex_colors(channels: np.ndarray) -> list[str]:
    """Format RGB `channels` of shape (n, 3), with values in [0, 1], as hex colours."""
    return [f"#{row.tobytes().hex()}" for row in np.rint(255 * channels).astype(np.uint8)]


def convert_to_grey(color: str) -> str:
    """Return the grey with the same luma as the hex `color`."""
    return format_hex_colors(
        np.repeat(_parse_hex_colors([color]) @ [[0.299], [0.587], [0.114]], 3, axis=1)
    )[0]


def interpolate_ramp(style: Style, step_count: int | None = None) -> list[str]:
    """Return a sequential colour ramp, from low to high, for a non-standard palette."""
    stops = _RAMPS[style.palette] if isinstance(style.palette, str) else style.palette
    positions, stop_positions = (
        np.linspace(0, 1, step_count or len(stops)),
        np.linspace(0, 1, len(stops)),
    )
    return format_hex_colors(
        np.column_stack(
            [
                np.interp(positions, stop_positions, channel)
                for channel in _parse_hex_colors(stops).T
            ]
        )
    )


def get_category_colors(style: Style, count: int = 0) -> list[str]:
    """Return the style's categorical colours, or steps of its ramp if it has fewer than `count`."""
    colors = _PALETTES[style.palette] if isinstance(style.palette, str) else list(style.palette)
    return (
        interpolate_ramp(style, count)
        if count > len(colors) and style.palette != "standard"
        else colors
    )


def _compute_color_distances(colors: Sequence[str]) -> np.ndarray:
    """Return the pairwise distances of `colors`, minimised over the three types of vision."""
    linear = _parse_hex_colors(colors) ** 2.2
    perceived = (linear @ _VISION_MATRICES.transpose(0, 2, 1)).clip(0, 1) ** (1 / 2.2)
    return np.asarray(
        np.linalg.norm(perceived[:, :, None] - perceived[:, None], axis=-1).min(axis=0)
    )


def assign_region_colors(
    clusters: pd.DataFrame, places: pd.DataFrame, colors: Sequence[str] = CATEGORY_COLORS
) -> dict[int, str]:
    """Assign each cluster one colour for all k, distinct from those of clusters adjacent at any k.

    `clusters` has `k`, `place_id` and `cluster`. `places` is sorted by `place_id`.
    """
    labels = clusters.pivot(index="place_id", columns="k", values="cluster").to_numpy()
    origin, target = build_neighbour_graph(compute_place_points(places)).nonzero()
    is_adjacent = np.zeros((labels.max() + 1,) * 2, bool)
    is_adjacent[labels[origin], labels[target]] = True
    distances = _compute_color_distances(colors)
    color_indices: list[int] = []
    for cluster in range(1, labels.max() + 1):
        neighbour_colors = [
            color
            for other_cluster, color in enumerate(color_indices, 1)
            if is_adjacent[cluster, other_cluster]
        ]
        min_distances = distances[:, neighbour_colors].min(axis=1, initial=0.25)
        use_counts = np.bincount(np.array(color_indices, int), minlength=len(colors))
        color_indices.append(
            int(
                np.argmax(
                    min_distances - 0.1 * use_counts * (min_distances > 0) - (min_distances == 0)
                )
            )
        )
    return {cluster: colors[color] for cluster, color in enumerate(color_indices, 1)}
