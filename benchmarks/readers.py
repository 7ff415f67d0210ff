"""Compare the ELAN, TextGrid and CLDF parsers with pympi-ling, praatio and pycldf, and the
reading of many tiny CSV files with pandas.

Usage: `python -m benchmarks.readers [METADATA.json...]`

Transcripts are generated. The arguments are CLDF data sets. Each line gives both parsers' record
counts and CPU times, or the library's exception.
"""

import gzip
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import pandas as pd
import typer

from geolect.corpus.rows import SINGLE_SHARD, prepare_rows
from geolect.corpus.sources import ReadingRules, SourceFile
from geolect.readers.context import ReadContext
from geolect.readers.formats.cldf import iter_cldf_respondents
from geolect.readers.formats.elan import read_eaf_tiers
from geolect.readers.formats.textgrid import parse_textgrid_tiers
from geolect.readers.layout import Layout
from geolect.readers.streams import iter_lines, open_bytes

_ANNOTATION_COUNT = 50_000
_TINY_FILE_COUNT = 5_000
_SCHEMA_ATTRIBUTES = (
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="EAF.xsd"'
)

Parser = Callable[[Path], int]


def _generate_eaf(count: int, attributes: str = _SCHEMA_ATTRIBUTES) -> bytes:
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="ts{index}" TIME_VALUE="{1000 * index}"/>'
        for index in range(count + 1)
    )
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{index}" TIME_SLOT_REF1="ts{index}" '
        f'TIME_SLOT_REF2="ts{index + 1}"><ANNOTATION_VALUE>grüezi</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for index in range(count)
    )
    return (
        f'<ANNOTATION_DOCUMENT VERSION="3.0" {attributes}><TIME_ORDER>{slots}</TIME_ORDER>'
        f'<TIER TIER_ID="A" LINGUISTIC_TYPE_REF="tx">{annotations}</TIER></ANNOTATION_DOCUMENT>'
    ).encode()


def _generate_textgrid(count: int, duration: float = 1) -> str:
    intervals = "".join(
        f'intervals [{index + 1}]:\nxmin = {index} \nxmax = {index + duration} \ntext = "grüezi" \n'
        for index in range(count)
    )
    bounds = f"xmin = 0 \nxmax = {count + 1} \n"
    return (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{bounds}tiers? <exists> \nsize = 1 \n'
        f'item []: \nitem [1]:\nclass = "IntervalTier" \nname = "A" \n{bounds}'
        f"intervals: size = {count} \n{intervals}"
    )


def _parse_eaf(path: Path) -> int:
    with open_bytes(path) as stream:
        return len(read_eaf_tiers(stream)[0].annotations)


def _parse_textgrid(path: Path) -> int:
    return len(parse_textgrid_tiers("".join(iter_lines(path)))[0].annotations)


def _parse_cldf(path: Path) -> int:
    return sum(1 for _ in iter_cldf_respondents(ReadContext(path, Layout({}, []))))


def _compare_parsers(path: Path, parse: Parser, parse_with_library: Parser) -> None:
    start = time.process_time()
    count, seconds = parse(path), time.process_time() - start
    start = time.process_time()
    try:
        library_count, library_seconds = parse_with_library(path), time.process_time() - start
        result = (
            f"{library_count:,} in {library_seconds:.2f} s, ratio {library_seconds / seconds:.1f}"
        )
    except Exception as error:  # the libraries raise bare exceptions
        result = repr(error)[:100]
    typer.echo(f"{path.name}: geolect {count:,} in {seconds:.2f} s; library {result}")


def compare_tiny_files(directory: Path, file_count: int = _TINY_FILE_COUNT) -> None:
    """Compare reading and tokenising `file_count` three-row CSV files with only parsing them."""
    directory.mkdir()
    for index in range(file_count):
        row = f"wir holen heute {index} Brötchen,Kiel,user{index},2020-01-15\n"
        (directory / f"{index}.csv").write_text("text,place,author,date\n" + row * 3, "utf-8")
    rules = ReadingRules({}, None, None, True, None, {})

    def read_files(paths: Iterable[Path]) -> int:
        shards = [(SourceFile(path), key, SINGLE_SHARD) for key, path in enumerate(paths)]
        return sum(map(len, prepare_rows(shards, rules)))

    read_files([directory / "0.csv"])  # loads the kernels and the language identifier
    _compare_parsers(
        directory,
        lambda path: read_files(path.iterdir()),
        lambda path: len(pd.concat(map(pd.read_csv, path.iterdir()))),
    )


def main(data_sets: Annotated[list[Path] | None, typer.Argument()] = None) -> None:
    """Print the comparison for each generated transcript and each of `data_sets`."""
    from praatio.textgrid import openTextgrid
    from pycldf import Dataset
    from pympi import Eaf

    def parse_with_pympi(path: Path) -> int:
        return len(Eaf(path).get_annotation_data_for_tier("A"))

    def parse_with_praatio(path: Path) -> int:
        return len(openTextgrid(str(path), False, "silence", "rename").tiers[0].entries)

    def parse_with_pycldf(path: Path) -> int:
        data_set = Dataset.from_metadata(path)
        return sum(1 for _ in data_set.iter_rows(data_set.primary_table))

    contents = {
        "large.eaf": _generate_eaf(_ANNOTATION_COUNT),
        "no_schema_location.eaf": _generate_eaf(10, ""),
        "compressed.eaf.gz": gzip.compress(_generate_eaf(10)),
        "large.TextGrid": _generate_textgrid(_ANNOTATION_COUNT).encode(),
        "latin1.TextGrid": _generate_textgrid(10).encode("latin-1"),
        "overlapping.TextGrid": _generate_textgrid(10, 1.001).encode(),
        "zero_duration.TextGrid": _generate_textgrid(10, 0).encode(),
    }
    with TemporaryDirectory() as directory:
        compare_tiny_files(Path(directory, "tiny CSV files"))
        for name, content in contents.items():
            (path := Path(directory, name)).write_bytes(content)
            if ".eaf" in name:
                _compare_parsers(path, _parse_eaf, parse_with_pympi)
            else:
                _compare_parsers(path, _parse_textgrid, parse_with_praatio)
    for path in data_sets or ():
        _compare_parsers(path, _parse_cldf, parse_with_pycldf)


if __name__ == "__main__":
    typer.run(main)
