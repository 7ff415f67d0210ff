"""Training of the recommended geolocator, and its calibration on held-out text."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.optimize import minimize

from geolect.geography.sphere import compute_distance_km, compute_place_points
from geolect.geolocation.anchors import choose_anchors
from geolect.geolocation.evidence import AnchorSpace, fit_evidence
from geolect.geolocation.geolocator import COVERAGE, Geolocator
from geolect.text.terms import TermCounts

_MAX_ANCHORS = 600
_MIN_FOLD_COUNT = 5
_CALIBRATION_DOCUMENTS = 5_000  # folds are held out until they have about this many texts
_NEGLIGIBLE_SHARE = 0.05  # no refit on all texts if at most this share was held out
_L2_PENALTY = 0.5
_REACH_FACTORS = (1, 0.35, 0.5, 0.7, 1.4, 2)  # in bandwidths


@dataclass(frozen=True)
class Calibration:
    """A weight per model and axis, a shift per axis, and the exponent of the text length."""

    weights: np.ndarray
    shift: np.ndarray
    length_power: float


@dataclass(frozen=True)
class GeolocatorFit:
    """A geolocator, with the space and calibration that a refit on more texts reuses."""

    model: Geolocator
    space: AnchorSpace
    calibration: Calibration

    def refit_model(self, texts: TermCounts, documents: pd.DataFrame, *, seed: int) -> Geolocator:
        """Return the model with anchors and term vectors refitted to `texts`, on the same axes."""
        anchors, anchor_indices = choose_anchors(documents, _MAX_ANCHORS, seed)
        points = compute_place_points(anchors)
        space = self.space.project_anchors(
            compute_distance_km(points[:, None], points),
            np.bincount(anchor_indices) / len(anchor_indices),
            compute_distance_km(points[:, None], self.model.points),
        )
        evidence = fit_evidence(texts, anchor_indices, space)
        return replace(
            self.model, **vars(evidence), **_build_anchor_fields(anchors, space, self.calibration)
        )


def _build_anchor_fields(
    anchors: pd.DataFrame, space: AnchorSpace, calibration: Calibration
) -> dict[str, Any]:
    positions = np.tile(space.positions, len(calibration.weights) // len(calibration.shift))
    return {
        "place_ids": anchors.place_id.to_numpy(),
        "names": pa.array(list(anchors.name), pa.string()),
        "latitude": anchors.latitude.to_numpy(),
        "longitude": anchors.longitude.to_numpy(),
        "readout": (calibration.weights[:, None] * positions.T).astype(np.float32),
        "bias": (np.log(space.prior) + space.positions @ calibration.shift).astype(np.float32),
    }


def train_geolocator(
    texts: TermCounts, documents: pd.DataFrame, *, seed: int, are_countries: bool = False
) -> GeolocatorFit:
    """Fit to `texts`. `documents` has their place_id, name, latitude, longitude and unit.

    All texts of one unit, such as an author, are in the same calibration fold.
    """
    anchors, anchor_indices = choose_anchors(documents, _MAX_ANCHORS, seed)
    points = compute_place_points(anchors)
    space = AnchorSpace.from_distances(
        compute_distance_km(points[:, None], points),
        np.bincount(anchor_indices) / len(anchor_indices),
    )
    folds = _split_calibration_folds(documents.unit, seed)

    held_out_rows, fold_vectors = np.concatenate(folds), []
    for fold in folds:
        rows = np.setdiff1d(np.arange(len(anchor_indices)), fold)
        evidence = fit_evidence(texts.select_rows(rows), anchor_indices[rows], space)
        weights, term_vectors, _ = evidence.encode_texts(texts.select_rows(fold))
        fold_vectors.append(weights @ term_vectors)
    if len(held_out_rows) > _NEGLIGIBLE_SHARE * len(anchor_indices):
        evidence = fit_evidence(texts, anchor_indices, space)
    vectors = np.vstack(fold_vectors)
    lengths = texts.counts.sum(axis=1)[held_out_rows]
    length_range = np.maximum(np.quantile(lengths, [0.01, 0.99]), 1)
    calibration = _fit_calibration(
        vectors, np.clip(lengths, *length_range), anchor_indices[held_out_rows], space
    )
    model = Geolocator(
        **vars(evidence),
        **_build_anchor_fields(anchors, space, calibration),
        reach_km=space.bandwidth_km,
        lengths=length_range,
        length_power=calibration.length_power,
        are_countries=are_countries,
        radius_scale=1.0,
    )
    true_points = compute_place_points(documents)[held_out_rows]
    model = _tune_decision_rule(model, model.predict_probabilities(vectors, lengths), true_points)
    return GeolocatorFit(model, space, calibration)


def _tune_decision_rule(
    model: Geolocator, probabilities: np.ndarray, true_points: np.ndarray
) -> Geolocator:
    """Select the `reach_km` with the lowest error, and scale the radius to `COVERAGE`.

    The median error is lowest if `reach_km` is close to that median, at any map scale.
    """
    if model.are_countries:
        return model
    candidates = []
    for factor in _REACH_FACTORS:
        candidate = replace(model, reach_km=factor * model.reach_km)
        anchor_indices, radius = candidate.select_anchors(probabilities)
        errors = compute_distance_km(model.points[anchor_indices], true_points)
        error_score = np.quantile(errors, np.linspace(0.45, 0.55, 11)).mean() + 0.5 * errors.mean()
        candidates.append(
            (error_score, replace(candidate, radius_scale=np.quantile(errors / radius, COVERAGE)))
        )
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _split_calibration_folds(units: pd.Series, seed: int) -> list[np.ndarray]:
    codes = pd.factorize(units)[0]
    fold_count = max(_MIN_FOLD_COUNT, len(codes) // _CALIBRATION_DOCUMENTS)
    fold_indices = np.random.default_rng(seed).permutation(codes.max() + 1)[codes] % fold_count
    folds: list[np.ndarray] = []
    for fold in np.unique(fold_indices):
        if sum(map(len, folds)) < 0.9 * _CALIBRATION_DOCUMENTS or (
            len(folds) < 2 and codes.max() < 500
        ):
            folds.append(np.flatnonzero(fold_indices == fold))
    return folds


def _fit_calibration(
    vectors: np.ndarray, lengths: np.ndarray, true_anchors: np.ndarray, space: AnchorSpace
) -> Calibration:
    """Fit the calibration that maximises the likelihood of `true_anchors`.

    There is only one weight per model and axis, and one bias per axis, so few texts suffice.
    """
    axis_count, width = space.positions.shape[1], vectors.shape[1]
    scale = np.maximum(vectors.std(axis=0), 1e-9)
    positions, log_prior = space.positions, np.log(space.prior).astype(np.float32)
    log_length = (np.log(lengths) - np.log(lengths).mean()).astype(np.float32)
    standardised_vectors = (
        (vectors / scale).reshape(len(true_anchors), -1, axis_count).astype(np.float32)
    )
    true_positions = positions[true_anchors]

    def compute_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, shift, power = np.split(parameters.astype(np.float32), [width, -1])
        gain = np.exp(power * log_length)[:, None]
        combined_vectors = gain * np.einsum(
            "ima,ma->ia", standardised_vectors, weights.reshape(-1, axis_count)
        )
        logits = (combined_vectors + shift) @ positions.T
        logits += log_prior
        logits -= logits.max(axis=1, keepdims=True)
        true_logits = logits[np.arange(len(true_anchors)), true_anchors]
        # denormal floats are slow to multiply
        np.exp(np.maximum(logits, -40, out=logits), out=logits)
        totals = logits.sum(axis=1)
        residuals = logits @ positions / totals[:, None] - true_positions
        gradient = [
            *np.einsum("ima,ia->ma", standardised_vectors, residuals * gain).ravel(),
            *residuals.sum(axis=0),
            np.einsum("ia,ia->i", residuals, combined_vectors) @ log_length,
        ]
        total_loss = _L2_PENALTY * parameters @ parameters + (np.log(totals) - true_logits).sum(
            dtype=float
        )
        return total_loss / len(true_anchors), (
            np.array(gradient) + 2 * _L2_PENALTY * parameters
        ) / len(true_anchors)

    # Weights are kept non-negative. On small folds the fit can otherwise reverse their sign.
    bounds = [(0, None)] * width + [(None, None)] * axis_count + [(0, 1)]
    solution = minimize(
        compute_loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"maxiter": 60}
    ).x
    weights = solution[:width] / scale * np.exp(-solution[-1] * np.log(lengths).mean())
    return Calibration(weights, solution[width:-1], float(solution[-1]))
