"""Paths of the dbt project and the cache directory, and atomic file writes."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

PACKAGE_DIRECTORY = Path(__file__).parent.parent
_REPOSITORY_ROOT = PACKAGE_DIRECTORY.parent.parent
DEFAULT_PROJECT_DIRECTORY = (
    _REPOSITORY_ROOT
    if PACKAGE_DIRECTORY.parent.name == "warehouse"
    else PACKAGE_DIRECTORY.parent / "geolect_project"
)
PROJECT_DIRECTORY = Path(os.environ.get("GEOLECT_PROJECT") or DEFAULT_PROJECT_DIRECTORY).absolute()


def get_cache_directory() -> Path:
    """Return `GEOLECT_CACHE` or the user's cache directory, creating it if necessary."""
    directory = Path(os.environ.get("GEOLECT_CACHE") or user_cache_path("geolect"))
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def write_atomically(path: Path, write_file: Callable[[Path], object]) -> Path:
    """Call `write_file` on a temporary file, then rename that file to `path` atomically."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as temp_directory:
        write_file(Path(temp_directory, path.name))
        Path(temp_directory, path.name).replace(path)
    return path


def ensure_cached_file(name: str, write_file: Callable[[Path], object]) -> Path:
    """Return the path of `name` in the cache directory, calling `write_file` if it is missing."""
    path = get_cache_directory() / name
    return path if path.exists() else write_atomically(path, write_file)


def compute_sha256(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of the file at `path`."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
