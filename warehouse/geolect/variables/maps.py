"""The embeddings `variables` and `constructions`, and their clusterings."""

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.preprocessing import normalize

from geolect.dialects.axes import compute_principal_vectors
from geolect.dialects.continuum import build_continuum_tables
from geolect.dialects.counts import embed_counts
from geolect.dialects.inputs import PLACE_VECTORS, Embedding
from geolect.dialects.regions import build_cluster_tables, build_score_table
from geolect.dialects.retrofit import retrofit_embedding
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points
from geolect.runtime.tables import build_table, pack_tables
from geolect.stats.spatial import compute_spatial_autocorrelation
from geolect.variables.choices import FormChoices
from geolect.variables.confirmation import MIN_VARIABLE_COUNT
from geolect.variables.constructions import ConstructionUse

_MAX_FORM_COUNT = 5_000
_PRIOR_USERS = 0.5

GRADIENTS = pa.schema(
    {"method": pa.string(), **dict.fromkeys(["morans_i", "z_score"], pa.float64())}
)


def embed_choices(choices: FormChoices, *, dimensions: int) -> np.ndarray:
    """Embed each place's deviations from the overall form shares, ignoring word frequency.

    A place with few users of a variable is shrunk towards the overall shares. Vectors are
    normalised to unit length, so the amount of text does not affect how distinct a place appears.
    """
    top_choices = FormChoices(choices.forms[:_MAX_FORM_COUNT], choices.weights[:, :_MAX_FORM_COUNT])
    weights = top_choices.weights.toarray()
    sizes, overall_shares = (
        top_choices.sum_by_variable(weights)[:, top_choices.variable_indices],
        top_choices.compute_shares(weights.sum(axis=0)),
    )
    residuals = (weights - sizes * overall_shares) / (sizes + _PRIOR_USERS) / overall_shares**0.25
    return np.asarray(normalize(compute_principal_vectors(residuals, dimensions)))


def build_variable_vectors(
    choices: FormChoices, places: pd.DataFrame, *, dimensions: int
) -> pa.Table:
    """Return the `variables` embedding, empty below `MIN_VARIABLE_COUNT` variables."""
    if len(choices.variable_offsets) < MIN_VARIABLE_COUNT:
        return PLACE_VECTORS.empty_table()
    embedding = Embedding("variables", False, embed_choices(choices, dimensions=dimensions))
    return build_table(PLACE_VECTORS, [embedding.build_block(places.place_id)])


def build_construction_vectors(
    construction_use: ConstructionUse, places: pd.DataFrame, *, dimensions: int
) -> pa.Table:
    """Return the `constructions` embedding, computed like `counts`.

    It is empty below `MIN_VARIABLE_COUNT` constructions.
    """
    if len(construction_use.ids) < MIN_VARIABLE_COUNT:
        return PLACE_VECTORS.empty_table()
    vectors = embed_counts(construction_use.counts, None, dimensions=dimensions).place_vectors
    embedding = Embedding("constructions", False, vectors)
    return build_table(PLACE_VECTORS, [embedding.build_block(places.place_id)])


def build_map_tables(
    embeddings: list[Embedding], places: pd.DataFrame, *, alpha: float, max_k: int, seed: int
) -> pa.Table:
    """Return the packed tables that the `dialects` area has per embedding, plus `gradients`."""
    graph = build_neighbour_graph(compute_place_points(places))
    gradients = [
        {"method": embedding.method}
        | compute_spatial_autocorrelation(embedding.vectors, graph, seed=seed)
        for embedding in embeddings
    ]
    all_embeddings = embeddings + [
        retrofit_embedding(embedding, places, alpha=alpha) for embedding in embeddings
    ]
    vector_blocks = [embedding.build_block(places.place_id) for embedding in all_embeddings]
    tables = [
        pack_tables(
            vectors=build_table(PLACE_VECTORS, vector_blocks),
            scores=build_score_table(
                all_embeddings, places, max_k=max_k, seed=seed, with_controls=False
            ),
            gradients=build_table(GRADIENTS, gradients),
        ),
        build_cluster_tables(all_embeddings, places, max_k=max_k, seed=seed),
        build_continuum_tables(embeddings, places, seed=seed),
    ]
    return pa.concat_tables(tables, promote_options="default")
