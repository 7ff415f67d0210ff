"""The dbt-duckdb plugin that configures the process for Python models. See profiles.yml."""

import gc
import os
import warnings
from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

import pyarrow as pa
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from duckdb import DuckDBPyConnection
from duckdb.func import ARROW
from duckdb.sqltypes import DOUBLE
from threadpoolctl import threadpool_limits

from geolect.runtime.parallel import exit_with_parent
from geolect.stats import distributions

_WORKING_COPY = os.environ.get("GEOLECT_WORKING_COPY")  # set by `geolect build`
_SQL_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "normal_p_value": distributions.compute_normal_p_value,
    "student_p_value": distributions.compute_student_p_value,
    "student_quantile": distributions.compute_student_quantile,
}


def _register_function(
    connection: DuckDBPyConnection, name: str, function: Callable[..., Any]
) -> None:
    """Register the NumPy `function` of doubles as a vectorised SQL function."""

    @wraps(function)
    def call_function(*columns: pa.ChunkedArray) -> pa.Array:
        return pa.array(function(*(column.to_numpy() for column in columns)))

    parameters: list[Any] = [DOUBLE] * len(signature(function).parameters)
    connection.create_function(name, call_function, parameters, DOUBLE, type=ARROW)


class Plugin(BasePlugin):
    """Registers `_SQL_FUNCTIONS`, and `geolect_hook` for macros/hooks.sql."""

    def initialize(self, plugin_config: dict[str, Any]) -> None:
        # Floating-point sums depend on the thread count, so use one thread per model for
        # reproducible results. Models run in parallel instead.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
        threadpool_limits(1)
        # k-means may return fewer than k clusters if places have identical vectors.
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        gc.set_threshold(100_000)  # the models make millions of small objects, and few cycles
        os.environ["GEOLECT_PROJECT"] = str(Path(get_flags().PROJECT_DIR).absolute())
        if _WORKING_COPY:
            exit_with_parent(int(os.environ["GEOLECT_PARENT"]))

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        # The profile omits the directory, because dbt reparses the project when the profile
        # changes.
        creds.path = _WORKING_COPY or creds.path
        self.db = Path(creds.path).resolve()

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        from geolect.build.hooks import Hooks  # deferred: it reads GEOLECT_PROJECT on import

        hooks = Hooks(conn, self.db, has_settings=bool(_WORKING_COPY))
        conn.create_function("geolect_hook", hooks.run_hook, side_effects=True)
        for name, function in _SQL_FUNCTIONS.items():
            _register_function(conn, name, function)
