"""Geographic validation of discovered variables.

The axes of variation also capture individual writers' habits, which are concentrated in some places
by chance. Each variable's users are therefore compared between areas. A rare variable lacks the
power to pass that test, and topic alone produces some low-probability variables. Both are accepted
only if several high-probability variables pass, which shows that the places differ in dialect.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from geolect.stats.contingency import compute_independence_p_values
from geolect.stats.fdr import FALSE_DISCOVERY_RATE, compute_q_values
from geolect.text.names import fold_name
from geolect.variables.choices import FormChoices

MIN_VARIABLE_COUNT = 5  # required for an embedding
_SUFFICIENT_USER_COUNT = 100  # enough for a regional variable to pass the test
_MAX_SHIFTED_LETTERS = 2


def confirm_variables(
    form_sets: list[list[str]], is_likely: np.ndarray, counts: sparse.csr_array, areas: np.ndarray
) -> np.ndarray:
    """Return a mask of the confirmed `form_sets`.

    `counts` has shape (users, forms), and `areas` is the area label of each user.
    """
    forms = [
        (variable_index, form)
        for variable_index, form_set in enumerate(form_sets)
        for form in form_set
    ]
    choices = FormChoices(pd.DataFrame(forms, columns=["variable_id", "form"]), counts)
    user_indices, form, use_counts = sparse.find(counts)
    totals = (
        pd.Series(use_counts)
        .groupby([user_indices, choices.variable_indices[form]])
        .transform("sum")
    )
    weights = np.zeros((areas.max() + 1, len(forms)))
    np.add.at(weights, (areas[user_indices], form), use_counts / totals)
    p_values = compute_independence_p_values(weights, choices.variable_offsets)
    is_regional = compute_q_values(p_values) <= FALSE_DISCOVERY_RATE
    is_reliable = is_regional & is_likely & ~_detect_omitted_accents(form_sets)
    if is_reliable.sum() < MIN_VARIABLE_COUNT:
        return np.asarray(is_reliable)
    return np.asarray(
        is_regional | (choices.sum_by_variable(weights.sum(axis=0)) < _SUFFICIENT_USER_COUNT)
    )


def _detect_omitted_accents(form_sets: list[list[str]]) -> np.ndarray:
    """Return a mask of the `form_sets` that differ only by omitted accents.

    Accents omitted from many different letters indicate a typing habit, not a sound shift.
    """
    has_same_key = np.array(
        [fold_name(form) == fold_name(other_form) for form, other_form, *_ in form_sets]
    )
    letter_differences = (
        set(form_sets[index][0]) ^ set(form_sets[index][1])
        for index in np.flatnonzero(has_same_key)
    )
    accented_letters = {
        letter for letters in letter_differences for letter in letters if not letter.isascii()
    }
    return np.asarray(has_same_key & (len(accented_letters) > _MAX_SHIFTED_LETTERS))
