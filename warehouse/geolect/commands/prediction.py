"""Apply a stored model to a file of new text, and print the predictions as CSV."""

import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from geolect.commands.output import write_frame
from geolect.commands.settings_parser import parse_assignments
from geolect.corpus.new_text import read_new_text
from geolect.errors import InputError
from geolect.settings import get_default_settings, validate_settings
from geolect.study.queries import Study

_READER_SETTINGS = {"columns", "encoding"}
_TEXT_PREVIEW_LENGTH = 60

Predictor = Callable[[pd.DataFrame], pd.DataFrame]


def print_predictions(predict: Predictor, db: Path, file: Path, assignments: list[str]) -> None:
    """Print `predict(rows)` as CSV for the rows of `file`, which have `text` and `language`.

    The predictions have a `status`, and either one row per input row or a `row_number` column. A
    malformed row is passed as empty text, and its parse error becomes its `status`.
    """
    overrides = parse_assignments(assignments)
    if unsupported_keys := overrides.keys() - _READER_SETTINGS:
        raise InputError(
            f"Only columns and encoding can be set here, and not {unsupported_keys.pop()}."
        )
    settings = validate_settings(get_default_settings() | overrides)
    study = Study.from_path(db)
    batches = read_new_text(
        file,
        columns=settings.columns,
        corpus_columns=study.settings["columns"],
        encoding=settings.encoding,
        alphabet=study.alphabet,
    )
    row_offset = 0
    for batch_index, batch in enumerate(batches):
        rows = batch.to_pandas().reindex(columns=["text", "language", "problem"])
        rows["text"] = rows.text.where(rows.problem.isna())
        predictions = predict(rows)
        row_indices = predictions.get("row_number", predictions.index + 1) - 1
        predictions["status"] = (
            rows.problem.iloc[row_indices]
            .astype(object)
            .set_axis(predictions.index)
            .fillna(predictions.status)
        )
        if "row_number" in predictions:
            predictions["row_number"] += row_offset
        else:  # include a text preview, to match predictions to input rows
            predictions["text"] = (
                rows.text.astype("string").str.replace("\n", " ").str[:_TEXT_PREVIEW_LENGTH]
            )
        row_offset += len(rows)
        write_frame(predictions, sys.stdout, has_header=batch_index == 0)
