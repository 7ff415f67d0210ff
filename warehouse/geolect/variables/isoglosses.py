"""Isoglosses: edges between neighbouring places where a variable's dominant form changes."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from geolect.runtime.tables import build_table, pack_tables
from geolect.variables.choices import FormChoices

_NEIGHBOUR_PRIOR_WEIGHT = 4  # weight of a place's neighbours, in users
_SMOOTHING_ITERATIONS = 12
_BLOCK_FORMS = 500

_EDGE_FIELDS = dict.fromkeys(["place_id", "other_place_id"], pa.int32())
EDGES = pa.schema(_EDGE_FIELDS)
ISOGLOSSES = pa.schema(
    {"variable_id": pa.int32(), **_EDGE_FIELDS, "form": pa.string(), "other_form": pa.string()}
)


def compute_smoothed_shares(choices: FormChoices, graph: sparse.csr_array) -> np.ndarray:
    """Return shares of shape (places, forms), shrunk towards the neighbours' shares.

    Places with fewer users are shrunk more.
    """
    weights = choices.weights.toarray()
    sizes = choices.sum_by_variable(weights)[:, choices.variable_indices] + _NEIGHBOUR_PRIOR_WEIGHT
    neighbour_weights = sparse.csr_array(
        _NEIGHBOUR_PRIOR_WEIGHT * graph / graph.sum(axis=1)[:, None], dtype=np.float32
    )
    shares = np.tile(choices.compute_shares(weights.sum(axis=0)), (len(weights), 1))
    for _ in range(_SMOOTHING_ITERATIONS):
        shares = (weights + neighbour_weights @ shares) / sizes
    return np.asarray(shares)


def build_isogloss_tables(
    choices: FormChoices, is_regional: np.ndarray, places: pd.DataFrame, graph: sparse.csr_array
) -> pa.Table:
    """Return the packed tables `edges` (all adjacent pairs) and `isoglosses`.

    Only variables for which `is_regional` is true have isoglosses.
    """
    sources, targets = sparse.triu(graph).nonzero()
    place_ids, blocks = places.place_id.to_numpy(), []
    columns = np.flatnonzero(is_regional[choices.variable_indices])
    block_indices = choices.variable_offsets[choices.variable_indices[columns]] // _BLOCK_FORMS
    for block in np.unique(block_indices):
        block_choices = FormChoices(
            choices.forms.iloc[columns[block_indices == block]],
            choices.weights[:, columns[block_indices == block]],
        )
        top_forms, forms = (
            block_choices.find_top_forms(compute_smoothed_shares(block_choices, graph)),
            pa.array(block_choices.forms.form, pa.string()),
        )
        edge_indices, variable_indices = np.nonzero(top_forms[sources] != top_forms[targets])
        blocks.append(
            {
                "variable_id": block_choices.variable_ids[variable_indices],
                "place_id": place_ids[sources[edge_indices]],
                "other_place_id": place_ids[targets[edge_indices]],
                "form": forms.take(top_forms[sources[edge_indices], variable_indices]),
                "other_form": forms.take(top_forms[targets[edge_indices], variable_indices]),
            }
        )
    edges = build_table(
        EDGES, [{"place_id": place_ids[sources], "other_place_id": place_ids[targets]}]
    )
    return pack_tables(edges=edges, isoglosses=build_table(ISOGLOSSES, blocks))
