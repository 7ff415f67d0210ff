"""Resolve the paths, directories and globs of a setting to files."""

import glob
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from geolect.errors import InputError
from geolect.readers.streams import get_format_suffix

_DOCUMENTATION_STEMS = {"readme", "license", "licence", "copying"}


@dataclass(frozen=True)
class InputFile:
    """An input file and the directory name that may label its place.

    `directory_name` is the first path component below the input directory.
    """

    path: Path
    directory_name: str
    is_top_level: bool = False  # directly inside the input directory


def expand_pattern(pattern: str) -> list[Path]:
    """Return `pattern` as a path if it exists, or else its glob matches."""
    path = Path(pattern).expanduser()
    matches = [path] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    if not matches:
        raise InputError(f"{pattern}: there is no such file or directory.")
    return [Path(str(match)) for match in matches]


def find_files(patterns: Iterable[str], formats: Collection[str]) -> list[InputFile]:
    """Return the distinct files of `patterns`, sorted by path.

    Raise `InputError` unless each pattern matches a file with a suffix in `formats`.
    """
    files_by_path: dict[Path, InputFile] = {}
    for pattern in patterns:
        is_glob = not Path(pattern).expanduser().exists()
        files = [
            file for match in expand_pattern(pattern) for file in _list_input_files(match, is_glob)
        ]
        if not any(get_format_suffix(file.path) in formats for file in files):
            suffixes = ", ".join(sorted(formats))
            raise InputError(
                f"{pattern}: geolect reads files that end in {suffixes}, compressed or not."
            )
        for file in files:
            files_by_path.setdefault(file.path.resolve(), file)
    return [files_by_path[path] for path in sorted(files_by_path)]


def _list_input_files(match: Path, is_glob: bool) -> list[InputFile]:
    if not match.is_dir():
        is_included = not is_glob or _is_data_file(Path(match.name))
        return [InputFile(match, match.absolute().parent.name)] if is_included else []
    relative_paths = (path.relative_to(match) for path in match.rglob("*") if path.is_file())
    return [
        InputFile(match / path, path.parts[0])
        if len(path.parts) > 1
        else InputFile(match / path, match.absolute().name, is_top_level=True)
        for path in filter(_is_data_file, relative_paths)
    ]


def _is_data_file(path: Path) -> bool:
    is_hidden = any(component.startswith((".", "~$", "__MACOSX")) for component in path.parts)
    return (
        not is_hidden
        and path.stem.lower() not in _DOCUMENTATION_STEMS
        and ".duckdb" not in str(path)
    )
