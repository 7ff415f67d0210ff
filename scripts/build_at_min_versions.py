"""Build and export the demo with each direct dependency at its lowest allowed version.

    python3.11 scripts/build_at_min_versions.py ENVIRONMENT

ENVIRONMENT is the directory of a virtual environment, which is created if missing and kept for the next
run. Use the oldest supported Python, since old releases have no wheels for later ones.
"""

import argparse
import os
import re
import subprocess
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY_ROOT = Path(__file__).resolve().parent.parent


def pin_min_version(requirement: str) -> str:
    """Pin `requirement` to its lower bound: `duckdb>=1.5,<2` becomes `duckdb==1.5`."""
    match = re.match(r"([^<>=]+)>=([^,]+)", requirement)
    if not match:
        raise ValueError(f"{requirement} must start with its lowest version, as in name>=1.2")
    return "==".join(match.groups())


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("environment", type=Path)
    environment = parser.parse_args().environment.resolve()
    bin_directory = environment / "bin"
    if not (bin_directory / "pip").exists():
        venv.create(environment, symlinks=True, with_pip=True)

    project = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pinned_requirements = map(
        pin_min_version, project["dependencies"] + project["optional-dependencies"]["dask"]
    )
    install_command = [
        str(bin_directory / "pip"),
        "install",
        "--quiet",
        "--editable",
        str(REPOSITORY_ROOT),
        *pinned_requirements,
    ]
    subprocess.run(install_command, check=True)

    with TemporaryDirectory() as temp_directory:
        environment_variables = os.environ | {
            "GEOLECT_CACHE": f"{temp_directory}/cache",
            "PYTHONPATH": "",
        }
        for arguments in (["build"], ["export", "--to", "export"]):
            command = [str(bin_directory / "geolect"), *arguments, "--db", "demo.duckdb"]
            subprocess.run(command, cwd=temp_directory, env=environment_variables, check=True)


if __name__ == "__main__":
    main()
