"""Compare builds of a given corpus between this checkout of geolect and another.

python -m benchmarks.release wenker.csv ../geolect-0.2.0
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.commands import measure_command, reset_study
from benchmarks.measure import Cost
from geolect.runtime.paths import PROJECT_DIRECTORY

_BUILD_OPTIONS = {
    "counts alone": ["--only", "dialects", "--set", "embedding_methods=[counts]"],
    "default": [],
}


def _measure_checkout_build(checkout: Path, corpus: Path, db: Path, options: list[str]) -> Cost:
    path_variables = {"PYTHONPATH": str(checkout / "warehouse"), "GEOLECT_PROJECT": str(checkout)}
    command = [sys.executable, "-m", "geolect", "build", corpus, "--db", reset_study(db), *options]
    return measure_command(command, path_variables)


def main(corpus: Path, other_checkout: Path) -> None:
    """Print the benchmark results. Both checkouts use the libraries of this environment."""
    checkouts = {"this": PROJECT_DIRECTORY, "the other": other_checkout.absolute()}
    with TemporaryDirectory() as directory:
        db = Path(directory, "study.duckdb")
        for checkout in checkouts.values():  # so that dbt's parse is cached
            _measure_checkout_build(checkout, corpus, db, ["--only", "corpus"])
        for name, options in _BUILD_OPTIONS.items():
            seconds = []
            for label, checkout in checkouts.items():
                cost = _measure_checkout_build(checkout, corpus, db, options)
                seconds.append(cost.seconds)
                print(
                    f"{name}, {label}: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU-seconds, "
                    f"{cost.peak_gb:.1f} GB, and a study of {db.stat().st_size / 1e6:.0f} MB"
                )
            print(f"{name}: ratio {seconds[1] / seconds[0]:.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
