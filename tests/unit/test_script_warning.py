"""The test for places that differ in script, on null data and on a weak planted difference."""

import duckdb
import jinja2
import numpy as np
import pandas as pd
import pytest

from geolect.runtime.paths import PROJECT_DIRECTORY


def query_regional_scripts(rng, cyrillic_shares):
    """Draw the scripts of 1 to 80 users for each place, and return the scripts that differ."""
    user_counts = rng.integers(1, 80, len(cyrillic_shares))
    cyrillic_counts = rng.binomial(user_counts, cyrillic_shares)
    counts = pd.DataFrame({"Cyrillic": cyrillic_counts, "Latin": user_counts - cyrillic_counts})
    rows = counts.reset_index(names="place_id").melt("place_id", None, "script", "user_count")
    model_path = PROJECT_DIRECTORY / "models/intermediate/corpus/int_regional_scripts.sql"
    query = jinja2.Template(model_path.read_text("utf-8")).render(ref=str)
    duckdb.register("int_place_scripts", rows[rows.user_count > 0])
    return {script for script, *_ in duckdb.sql(query).fetchall()}


@pytest.mark.parametrize("share", [0, 0.03, 0.5])
@pytest.mark.parametrize("place_count", [1, 4, 60])
def test_evenly_mixed_scripts_are_not_regional(share, place_count):
    rng = np.random.default_rng(0)
    assert not any(query_regional_scripts(rng, [share] * place_count) for _ in range(10))


def test_weak_difference_is_found():
    scripts = query_regional_scripts(np.random.default_rng(0), [0.1] * 12 + [0.35] * 12)
    assert scripts == {"Cyrillic", "Latin"}
