"""Inference with the recommended geolocator."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from scipy.special import softmax

from geolect.geography.sphere import compute_distance_km, convert_to_cartesian
from geolect.geolocation.evidence import Evidence
from geolect.study.serialization import STORED_SEPARATELY, deserialize_models, read_model_rows
from geolect.study.stored_alphabet import restore_alphabet
from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.batches import align_index, iter_text_batches
from geolect.text.familiarity import Familiarity
from geolect.text.terms import count_terms

COVERAGE = 0.8

_TOP_WORD_COUNT = 5
_MIN_KNOWN_SHARE = 0.75  # a text is unknown if none of its words has this share of known n-grams
_MIN_RADIUS_KM = 1.0


@dataclass(frozen=True)
class Geolocator(Evidence):
    """Term vectors with a calibration that yields a probability for each anchor.

    The anchors' logits are `bias + gain * (text vector @ readout)`. The gain is the text's length,
    clipped to the range `lengths`, to the power `length_power`.
    """

    place_ids: np.ndarray
    names: pa.Array
    latitude: np.ndarray
    longitude: np.ndarray
    reach_km: float
    readout: np.ndarray
    bias: np.ndarray
    lengths: np.ndarray
    length_power: float
    radius_scale: float
    are_countries: bool = False
    familiarity: Familiarity | None = field(default=None, metadata=STORED_SEPARATELY)
    alphabet: Alphabet = field(default=DEFAULT_ALPHABET, metadata=STORED_SEPARATELY)

    def locate(self, texts: Iterable[str | None]) -> pd.DataFrame:
        """Return a row per text: latitude, longitude, place, radius_km, words, status, probability.

        The radius contains the true location 80% of the time. If places are countries, the
        prediction has a probability instead. `words` are those with the largest contributions.
        `status` is `located`, or, without a prediction, `empty` or `unknown` (out of distribution).
        """
        results = [self._locate_batch(batch) for batch in iter_text_batches(texts)]
        return align_index(pd.concat(results, ignore_index=True), texts)

    def explain(self, text: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return each place's probability and each word's contribution, for one `text`.

        Both tables are sorted in descending order, and are empty if the text cannot be located.
        """
        batch = next(iter_text_batches([text]))
        counts = count_terms(batch, self.alphabet)
        weights, vectors, _ = self.encode_texts(counts)
        probabilities = self.predict_probabilities(weights @ vectors, counts.counts.sum(axis=1))
        contributions = self._compute_contributions(
            weights, vectors, self.select_anchors(probabilities)[0]
        )
        words = pd.DataFrame({"word": counts.terms.take(weights.indices), "weight": contributions})
        anchors = {"place": self.names, "latitude": self.latitude, "longitude": self.longitude}
        places = pd.DataFrame(
            {"place_id": self.place_ids, **anchors, "probability": probabilities[0]}
        )
        row_limit = None if self._locate_batch(batch).status[0] == "located" else 0
        return (
            places.sort_values("probability", ascending=False)[:row_limit],
            words[counts.is_word[weights.indices]].sort_values("weight", ascending=False)[
                :row_limit
            ],
        )

    def predict_probabilities(self, vectors: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (texts, anchors)."""
        gain = np.clip(lengths, *self.lengths) ** self.length_power
        return np.asarray(
            softmax(self.bias + (vectors * gain[:, None]).astype(np.float32) @ self.readout, axis=1)
        )

    def select_anchors(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the anchor with the most probability within about `reach_km`, and a radius.

        If `are_countries`, return the most probable anchor and a radius of NaN.
        """
        if self.are_countries:
            return probabilities.argmax(axis=1), np.full(len(probabilities), np.nan)
        anchor_indices = (probabilities @ self._losses).argmin(axis=1)
        order, distances_km = (
            sorted_matrix[anchor_indices] for sorted_matrix in self._sorted_neighbours
        )
        sorted_probabilities = np.take_along_axis(probabilities, order, axis=1)
        coverage_km = distances_km[
            np.arange(len(distances_km)),
            (sorted_probabilities.cumsum(axis=1) >= COVERAGE).argmax(axis=1),
        ]
        # The mean distance keeps the radius from jumping where a few large places dominate.
        unscaled_radius = (
            coverage_km
            + np.einsum("ij,ij->i", sorted_probabilities, distances_km)
            + 0.05 * self.reach_km
        )
        return anchor_indices, np.maximum(self.radius_scale * unscaled_radius, _MIN_RADIUS_KM)

    @cached_property
    def points(self) -> np.ndarray:
        """The anchors' positions in km."""
        return convert_to_cartesian(self.latitude, self.longitude)

    @cached_property
    def _distances_km(self) -> np.ndarray:
        return compute_distance_km(self.points[:, None], self.points).astype(np.float32)

    @cached_property
    def _losses(self) -> np.ndarray:
        scaled_distances = self._distances_km / self.reach_km
        # The reward for an exact match favours a probable place over an improbable neighbour.
        rewards = 1 / (1 + scaled_distances**4) + 0.1 * np.exp(-10 * scaled_distances)
        return np.asarray(0.05 * np.log1p(scaled_distances) - rewards, np.float32)

    @cached_property
    def _sorted_neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        return self._distances_km.argsort(axis=1).astype(np.int32), np.sort(
            self._distances_km, axis=1
        )

    def _compute_contributions(
        self, weights: sparse.csr_array, vectors: np.ndarray, anchor_indices: np.ndarray
    ) -> np.ndarray:
        """Return what each entry of `weights` adds to the predicted anchor's logit, before gain."""
        anchor_weights = self.readout.T[np.repeat(anchor_indices, np.diff(weights.indptr))]
        return np.asarray(
            weights.data * np.einsum("ij,ij->i", vectors[weights.indices], anchor_weights)
        )

    def _locate_batch(self, batch: pa.Array) -> pd.DataFrame:
        texts = count_terms(batch, self.alphabet)
        weights, vectors, known_share = self.encode_texts(texts)
        probabilities = self.predict_probabilities(weights @ vectors, texts.counts.sum(axis=1))
        anchor_indices, radius = self.select_anchors(probabilities)
        contributions = (
            self._compute_contributions(weights, vectors, anchor_indices)
            * texts.is_word[weights.indices]
        )
        terms = texts.terms.to_pylist()
        entries = list(zip((-contributions).tolist(), weights.indices.tolist(), strict=True))
        words = [
            " ".join(
                terms[term]
                for negated_contribution, term in sorted(entries[start:end])[:_TOP_WORD_COUNT]
                if negated_contribution < 0
            )
            for start, end in pairwise(weights.indptr.tolist())
        ]
        has_words = texts.counts @ texts.is_word > 0
        is_known = texts.counts @ (texts.is_word & (known_share >= _MIN_KNOWN_SHARE)) > 0
        if self.familiarity:
            is_known &= self.familiarity.is_familiar(batch, self.alphabet)
        predictions = pd.DataFrame(
            {
                "latitude": self.latitude[anchor_indices],
                "longitude": self.longitude[anchor_indices],
                "place": self.names.take(anchor_indices).to_pylist(),
                "radius_km": radius.astype(float).round(1),
                "words": words,
            }
        )
        status = np.select([is_known, has_words], ["located", "unknown"], "empty")
        probability = np.where(is_known & self.are_countries, probabilities.max(axis=1), np.nan)
        predictions = predictions[is_known].reindex(predictions.index)
        return predictions.assign(status=status, probability=probability.astype(float).round(3))


def load_geolocator(db: str | Path) -> Geolocator:
    """Load a study's geolocator, for reuse on many batches of text.

    Parameters
    ----------
    db : str or Path
        The study's DuckDB file, built with the area `geolocation`.

    Returns
    -------
    Geolocator
        Its method `locate` takes the arguments of `geolect.locate`, without `db`.
    """
    rows = read_model_rows(db, table="geolocator", area="geolocation")
    model = deserialize_models(Geolocator, rows, "geolocators")["recommended"]
    familiarity = deserialize_models(Familiarity, rows, "familiarity").get("recommended")
    return replace(model, familiarity=familiarity, alphabet=restore_alphabet(rows))


def locate(db: str | Path, texts: Iterable[str | None]) -> pd.DataFrame:
    """Predict each text's location with a study's geolocator.

    Parameters
    ----------
    db : str or Path
        The study's DuckDB file, built with the area `geolocation`.
    texts : iterable of str
        The texts. A single string is one text, and a missing value is an empty text.

    Returns
    -------
    DataFrame
        A row per text: latitude, longitude, place, radius_km, words, status and probability.
        See `Geolocator.locate`.
    """
    return load_geolocator(db).locate(texts)
