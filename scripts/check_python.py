"""Exit with an error that names the supported Python versions if this one is unsupported."""

import re
import sys
from pathlib import Path

# This runs before anything is installed, and on Pythons too old for tomllib.
pyproject_text = (Path(__file__).resolve().parent.parent / "pyproject.toml").read_text("utf-8")
min_minor, max_minor_exclusive = map(
    int, re.findall(r'requires-python = ">=3\.(\d+),<3\.(\d+)"', pyproject_text)[0]
)
major, minor = sys.version_info[:2]

if not (3, min_minor) <= (major, minor) < (3, max_minor_exclusive):
    sys.exit(
        f"geolect needs Python 3.{min_minor} to 3.{max_minor_exclusive - 1}, but {sys.executable} is "
        f"{major}.{minor}. Name another, as in: make demo PYTHON=python3.{max_minor_exclusive - 1}"
    )
