"""Shared configuration and the decorator for Numba kernels."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np

from geolect.runtime.import_graph import find_imports, find_reachable
from geolect.runtime.paths import compute_sha256, get_cache_directory

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio

# By default Numba would cache machine code beside the source, in site-packages.
_numba_config: Any = numba.config
_numba_config.CACHE_DIR = _numba_config.CACHE_DIR or str(get_cache_directory() / "kernels")


def compile_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate `function` for lazy JIT compilation, with a disk cache and the GIL released."""
    # Numba inlines the kernels and constants of other files, but checks only the kernel's own file.
    # It names cache files by __qualname__, so the digest there invalidates them for the other files.
    function.__qualname__ += f"_{_hash_sources(Path(inspect.getfile(function)))}"
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


@cache
def _hash_sources(path: Path) -> str:
    """Return a digest of the file at `path` and of the geolect modules that it imports transitively."""
    sources = find_reachable([path], lambda source: find_imports(source).values())
    return hashlib.sha256("".join(sorted(map(compute_sha256, sources))).encode()).hexdigest()[:16]
