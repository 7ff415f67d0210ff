"""Simulated surveys whose pattern is known: a continuum, two regions, or none."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from geolect.dialects.halves import HalfEmbedding
from geolect.surveys.embedding import embed_distances

LAYOUTS = ("even", "clustered", "gap", "chain")
CONTINUUM_SHAPES = ("linear", "radial", "planar")

_ITEM_COUNT = 200
_DIMENSIONS = 50
_SPLIT_COUNT = 4


def simulate_positions(layout: str, place_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return points of shape (place_count, 2) in about the unit square, in one of LAYOUTS."""
    positions = rng.random((place_count, 2))
    if layout == "clustered":
        centres = rng.random((6, 2))
        return centres[rng.choice(6, place_count, p=rng.dirichlet([3] * 6))] + positions / 4
    if layout in ("gap", "chain"):  # no place lies in a third of the width
        positions[:, 0] = (2 * positions[:, 0] + (positions[:, 0] > rng.uniform(0.3, 0.7))) / 3
    return positions * [1, 0.15 if layout == "chain" else 1]


def simulate_answers(
    shape: str, positions: np.ndarray, local_deviation: float, rng: np.random.Generator
) -> np.ndarray:
    """Return binary answers of shape (places, items), each item with an isogloss of its own.

    `shape` is one of CONTINUUM_SHAPES, "step" or "none". `local_deviation` is the standard
    deviation of traits that a place has across items and does not share with its neighbours.
    """
    angles = rng.uniform(0, 2 * np.pi, _ITEM_COUNT)
    east = positions[:, :1]
    gradients = {
        "linear": east,
        "radial": np.linalg.norm(positions - rng.random(2), axis=1, keepdims=True),
        "planar": positions @ [np.cos(angles), np.sin(angles)],
        "step": 0.3 * east + 0.4 * (east > np.quantile(east, 0.3)),
        "none": 0 * east,
    }[shape]
    isoglosses = rng.uniform(gradients.min(axis=0), gradients.max(axis=0), _ITEM_COUNT)
    traits = rng.normal(size=(len(positions), 10)) @ rng.normal(size=(10, _ITEM_COUNT)) / 10**0.5
    values = gradients + local_deviation * traits + rng.normal(0, 0.1, traits.shape)
    return np.asarray(values > isoglosses)


def simulate_survey(
    shape: str, layout: str, *, place_count: int, local_deviation: float, seed: int
) -> tuple[pd.DataFrame, np.ndarray, list[HalfEmbedding]]:
    """Return a survey's places, its `items` vectors, and the vectors of halves of its items."""
    rng = np.random.default_rng(seed)
    positions = simulate_positions(layout, place_count, rng)
    answers = simulate_answers(shape, positions, local_deviation, rng)
    indices = np.arange(place_count)

    def embed_answers(columns: np.ndarray) -> np.ndarray:
        return embed_distances(cdist(columns, columns, "hamming"), indices, _DIMENSIONS)

    halves = [
        HalfEmbedding(embed_answers(answers[:, items]), np.ones(place_count, bool))
        for _ in range(_SPLIT_COUNT)
        for items in np.split(rng.permutation(_ITEM_COUNT), 2)
    ]
    coordinates = {"latitude": 46 + 4 * positions[:, 1], "longitude": 6 + 6 * positions[:, 0]}
    return pd.DataFrame({"place_id": indices, **coordinates}), embed_answers(answers), halves
