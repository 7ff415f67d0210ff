"""All tables that are derived only from form counts by place."""

import numpy as np
import pandas as pd
import pyarrow as pa

from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points
from geolect.runtime.tables import pack_tables
from geolect.stats.fdr import FALSE_DISCOVERY_RATE
from geolect.variables.choices import FormChoices
from geolect.variables.correspondences import CORRESPONDENCES, PAIRS, build_correspondence_tables
from geolect.variables.descriptions import DESCRIPTIONS, build_description_table
from geolect.variables.isoglosses import build_isogloss_tables
from geolect.variables.spelling import Aligner, find_spelling_differences


def build_pattern_tables(
    form_use: pd.DataFrame, places: pd.DataFrame, align: Aligner = find_spelling_differences
) -> pa.Table:
    """Return the packed tables of variable patterns.

    They are `descriptions`, `correspondences`, `pairs`, `edges` and `isoglosses`.
    """
    graph = build_neighbour_graph(compute_place_points(places))
    choices = FormChoices.from_counts(form_use, places)
    if form_use.empty:
        schemas = {"descriptions": DESCRIPTIONS, "correspondences": CORRESPONDENCES, "pairs": PAIRS}
        tables = [pack_tables(**{name: schema.empty_table() for name, schema in schemas.items()})]
        is_regional = np.zeros(0, bool)
    else:
        descriptions = build_description_table(choices, choices.assign_areas(places))
        exact_area_weights = choices.exact.assign_areas(places) @ choices.exact.weights
        tables = [
            pack_tables(descriptions=descriptions),
            build_correspondence_tables(choices, exact_area_weights, align),
        ]
        is_regional = descriptions["q_value"].to_numpy() <= FALSE_DISCOVERY_RATE
    return pa.concat_tables(
        [*tables, build_isogloss_tables(choices, is_regional, places, graph)],
        promote_options="default",
    )
