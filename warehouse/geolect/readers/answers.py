"""Convert survey answers to corpus rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geolect.readers.records import EXTRA_TYPE, ROW_KIND_COLUMN
from geolect.runtime.batching import iter_batches

ANSWER_KIND, DISTANCE_KIND = "answer", "distance"
_ESTIMATED_ANSWER_BYTES = 60


class Respondent(NamedTuple):
    """A group of answers with their shared role values and extra columns."""

    roles: dict[str, str]
    extra: dict[str, str]
    answers: list[tuple[str, str]]  # item and answer


def convert_respondents(respondents: Iterable[Respondent]) -> Iterator[pa.Table]:
    """Yield one row per answer in the format of `read_table`. `row_number` counts answers."""
    sized_respondents = (
        (respondent, _ESTIMATED_ANSWER_BYTES * len(respondent.answers))
        for respondent in respondents
        if respondent.answers
    )
    row_offset = 0
    for batch in iter_batches(sized_respondents):
        respondent_indices = np.repeat(
            np.arange(len(batch)), [len(respondent.answers) for respondent in batch]
        )
        role_names = sorted({role for respondent in batch for role in respondent.roles} - {"kind"})
        respondent_columns = {
            name: [respondent.roles.get(name) for respondent in batch] for name in role_names
        }
        respondent_columns[ROW_KIND_COLUMN] = [
            respondent.roles.get("kind", ANSWER_KIND) for respondent in batch
        ]
        columns = {
            name: pa.array(cells, pa.string()).take(respondent_indices)
            for name, cells in respondent_columns.items()
        }
        extra = pa.array(
            [list(respondent.extra.items()) or None for respondent in batch], EXTRA_TYPE
        )
        items, texts = zip(
            *(answer for respondent in batch for answer in respondent.answers), strict=True
        )
        problems = pa.array([None if item else "no item" for item in items], pa.string())
        columns |= {
            "item": pa.array([item or None for item in items], pa.string()),
            "text": pa.array(texts),
            "problem": pc.coalesce(problems, columns.get("problem", problems)),
            "extra": extra.take(respondent_indices),
            "row_number": pa.array(row_offset + 1 + np.arange(len(respondent_indices))),
        }
        yield pa.table(columns)
        row_offset += len(respondent_indices)
