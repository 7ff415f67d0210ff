"""Construction counts by place, and tests for regional constructions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from geolect.dialects.clusters import LabelsByK
from geolect.runtime.tables import build_table
from geolect.stats.fdr import FALSE_DISCOVERY_RATE, compute_q_values
from geolect.stats.rates import compare_rates

_MAX_LISTED_CONSTRUCTIONS = 100  # for each place or region

REGIONAL = pa.schema(
    {
        "level": pa.string(),
        **dict.fromkeys(["place_id", "k", "cluster", "rank", "construction_id"], pa.int32()),
        **dict.fromkeys(["per_million", "per_million_elsewhere", "q_value"], pa.float64()),
    }
)


@dataclass(frozen=True)
class ConstructionUse:
    """One grammar's `counts`, of shape (places, constructions), with what tells their variance.

    A place's users are divided into folds. `squares` sums count² / words over its folds that have words.
    If its users have n words each, `squared_sizes` is the sum of n², and `fold_user_sizes` adds up
    each fold's sum(n²) / sum(n).
    """

    ids: np.ndarray
    counts: sparse.csr_array
    squares: sparse.csr_array
    sizes: np.ndarray
    fold_counts: np.ndarray
    squared_sizes: np.ndarray
    fold_user_sizes: np.ndarray

    @classmethod
    def from_counts(
        cls, construction_use: pd.DataFrame, sizes: pd.DataFrame, places: pd.DataFrame
    ) -> "ConstructionUse":
        """Build from the rows of int_construction_use and int_construction_sizes."""
        ids, columns = np.unique(construction_use.construction_id, return_inverse=True)
        coordinates = pd.Index(places.place_id).get_indexer(construction_use.place_id), columns
        counts, squares = (
            sparse.csr_array(
                (construction_use[name].to_numpy(np.float32), coordinates), (len(places), len(ids))
            )
            for name in ("evidence_count", "weighted_square")
        )
        sizes = sizes.set_index("place_id").reindex(places.place_id, fill_value=0)
        names = "token_count", "fold_count", "squared_size", "fold_user_size"
        return cls(ids, counts, squares, *(sizes[name].to_numpy(float) for name in names))

    def sum_over_places(self, place_indices: np.ndarray) -> np.ndarray:
        """Each field but `ids`, summed over the places `place_indices`, in shape (6, constructions)."""
        sums = [
            matrix[place_indices].sum(axis=0, dtype=float) for matrix in (self.counts, self.squares)
        ]
        by_place = self.sizes, self.fold_counts, self.squared_sizes, self.fold_user_sizes
        return np.array(
            np.broadcast_arrays(*sums, *(values[place_indices].sum() for values in by_place))
        )


def build_regional_construction_table(
    construction_use: ConstructionUse, places: pd.DataFrame, regions: LabelsByK
) -> pa.Table:
    """Return the overrepresented constructions per region, and per place if there are ≤ 200."""
    total_sums = construction_use.sum_over_places(np.arange(len(places)))
    place_labels = {0: np.arange(len(places))} if len(places) <= 200 else {}
    blocks = []
    for k, labels in (place_labels | regions if len(construction_use.ids) else {}).items():
        sums = (
            construction_use.sum_over_places(np.flatnonzero(labels == label))
            for label in range(labels.max() + 1)
        )
        results = pd.concat(
            pd.DataFrame(
                compare_rates(group_sums, total_sums - group_sums)
                | {"label": label, "construction_id": construction_use.ids}
            )
            for label, group_sums in enumerate(sums)
        )
        results["q_value"] = compute_q_values(results.p_value)
        results = results[
            (results.q_value <= FALSE_DISCOVERY_RATE) & (results.rate > results.other_rate)
        ]
        results = (
            results.sort_values(["label", "evidence"], ascending=[True, False])
            .groupby("label")
            .head(_MAX_LISTED_CONSTRUCTIONS)
        )
        key_columns = (
            {"k": k, "cluster": results.label + 1}
            if k
            else {"place_id": places.place_id.to_numpy()[results.label]}
        )
        blocks.append(
            {
                "level": "cluster" if k else "place",
                **key_columns,
                **results[["construction_id", "q_value"]],
            }
            | {"rank": results.groupby("label").cumcount() + 1}
            | {"per_million": 1e6 * results.rate, "per_million_elsewhere": 1e6 * results.other_rate}
        )
    return build_table(REGIONAL, blocks)
