"""Argument checks for the public functions. Each error names the parameter and quotes its value."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from geolect.errors import InputError

MAX_SEED = 2**31 - 1


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Raise unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_integer(name: str, value: Any, minimum: int, maximum: int) -> None:
    """Raise unless `value` is an integer from `minimum` to `maximum`, inclusive."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not minimum <= int(value) <= maximum
    ):
        raise InputError(f"{name} must be an integer from {minimum} to {maximum}; got {value!r}.")


def check_frame(name: str, value: Any, columns: Collection[str] = ()) -> None:
    """Raise unless `value` is a DataFrame that has `columns`."""
    if not isinstance(value, pd.DataFrame):
        raise InputError(f"{name} must be a pandas DataFrame; got {type(value).__name__}.")
    if missing_columns := [column for column in columns if column not in value]:
        raise InputError(f"{name} lacks the columns {missing_columns}; got {list(value)}.")


def parse_matrix(name: str, value: Any, *, allow_nan: bool = False) -> pd.DataFrame:
    """Return the two-dimensional `value` as a DataFrame of finite floats."""
    try:
        matrix = pd.DataFrame(value).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a two-dimensional array of numbers: {error}.") from None
    if np.ndim(value) != 2 or matrix.empty:
        raise InputError(f"{name} must have rows and columns; got the shape {np.shape(value)}.")
    is_invalid = np.isinf(matrix) if allow_nan else ~np.isfinite(matrix)
    check_cells(name, matrix, is_invalid, "finite")
    return matrix


def check_cells(name: str, matrix: pd.DataFrame, is_invalid: Any, requirement: str) -> None:
    """Raise for the first cell of `matrix` in the mask `is_invalid`."""
    if np.asarray(is_invalid).any():
        row, column = np.unravel_index(np.argmax(np.asarray(is_invalid)), matrix.shape)
        raise InputError(
            f"{name} must be {requirement}; got {matrix.iat[row, column]} in row "
            f"'{matrix.index[row]}', column '{matrix.columns[column]}'."
        )


def parse_coordinates(name: str, value: Any) -> pd.DataFrame:
    """Return the columns latitude and longitude of a DataFrame, or of an (n, 2) array."""
    columns = ["latitude", "longitude"]
    if isinstance(value, pd.DataFrame):
        check_frame(name, value, columns)
        value = value[columns]
    matrix = parse_matrix(name, value)
    if matrix.shape[1] != 2:
        raise InputError(f"{name} must have the shape (places, 2); got {matrix.shape}.")
    matrix = matrix.set_axis(columns, axis=1)
    check_cells(name, matrix, matrix.abs() > [90, 180], "in degrees, within ±90 and ±180")
    return matrix


def align_rows(name: str, value: Any, vectors: Any) -> Any:
    """Return a row of `value` per row of `vectors`: by label if both have one, else by position."""
    if not (isinstance(value, pd.DataFrame | pd.Series) and isinstance(vectors, pd.DataFrame)):
        if np.shape(value)[:1] != (len(vectors),):
            raise InputError(
                f"{name} must have {len(vectors)} rows; got the shape {np.shape(value)}."
            )
        return value
    if value.index.equals(vectors.index):
        return value
    if len(labels := vectors.index.difference(value.index[~value.index.duplicated(keep=False)])):
        raise InputError(
            f"The index of {name} must have each place once; '{labels[0]}' is missing or repeated."
        )
    return value.loc[vectors.index]
