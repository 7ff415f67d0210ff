"""Which source files a Python file depends on. Model digests and kernel cache keys use this."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TypeVar

from geolect.runtime.paths import PACKAGE_DIRECTORY

Node = TypeVar("Node")

_IMPORT = re.compile(r"(?m)^ *(?:from|import) (geolect[\w.]*)(?: import (\([^)]*|.*))?")


def find_reachable(
    start_nodes: Iterable[Node], get_neighbours: Callable[[Node], Iterable[Node]]
) -> set[Node]:
    """Return `start_nodes` and every node that repeated calls of `get_neighbours` lead to."""
    visited, queue = set(), list(start_nodes)
    while queue:
        if (node := queue.pop()) not in visited:
            visited.add(node)
            queue += get_neighbours(node)
    return visited


@cache
def find_imports(path: Path) -> dict[str, Path]:
    """Map each geolect module that the Python file at `path` imports to its source file."""
    names = []
    for package, imported_names in _IMPORT.findall(path.read_text("utf-8")):
        names += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", imported_names))]
    files = {name: PACKAGE_DIRECTORY.parent / f"{name.replace('.', '/')}.py" for name in names}
    return {name: file for name, file in files.items() if "geolect." in name and file.is_file()}
