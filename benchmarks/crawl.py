"""Benchmark reading WET files on one core against a naive warcio loop with the same rules.

Usage: `python -m benchmarks.crawl [FILE.wet]`

The file's pages, or generated pages if no file is given, are repeated with different text each
time.
"""

import csv
import io
import re
import unicodedata
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import fasttext
import regex
import typer
from warcio.archiveiterator import ArchiveIterator
from warcio.warcwriter import WARCWriter

from benchmarks.corpora import generate_batches
from benchmarks.measure import measure_call
from geolect.corpus.rows import SINGLE_SHARD, prepare_rows
from geolect.corpus.sources import ReadingRules, SourceFile
from geolect.readers.formats.crawl import MIN_PARAGRAPH_CHARACTERS, NOISE_PATTERN
from geolect.runtime.paths import PROJECT_DIRECTORY
from geolect.text.identifier_model import get_model_path


def _load_pages(sample: Path | None) -> list[tuple[str, bytes]]:
    if sample is None:
        [posts] = generate_batches(20_000, batch_words=20_000)
        texts = posts["text"].to_pylist()
        return [
            (f"https://site{index}.de", "\n".join(texts[index::20]).encode()) for index in range(20)
        ]
    with sample.open("rb") as source:
        return [
            (record.rec_headers["WARC-Target-URI"], record.content_stream().read())
            for record in ArchiveIterator(source)
            if record.rec_type == "conversion"
        ]


def _write_repeated_pages(pages: list[tuple[str, bytes]], target: Path, repeat_count: int) -> None:
    with target.open("wb") as stream:
        writer = WARCWriter(stream)
        for repetition, (url, text) in product(range(repeat_count), pages):
            content = io.BytesIO(text.replace(b"\n", b" %d\n" % repetition))
            writer.write_record(
                writer.create_warc_record(f"{url}/{repetition}", "conversion", content)
            )


def _run_baseline_loop(path: Path, rules: ReadingRules) -> int:
    noise, word = re.compile(NOISE_PATTERN), regex.compile(r"[\p{Han}\p{Hiragana}]|[\p{L}\p{M}]+")
    identifier, seen_hashes = fasttext.load_model(str(get_model_path())), set()
    with path.open("rb") as stream:
        for record in ArchiveIterator(stream):
            if record.rec_type == "conversion" and rules.infer_country(
                record.rec_headers["WARC-Target-URI"]
            ):
                for line in record.content_stream().read().decode(errors="replace").split("\n"):
                    text = unicodedata.normalize("NFC", " ".join(noise.sub(" ", line).split()))
                    if (
                        len(text) >= MIN_PARAGRAPH_CHARACTERS
                        and (key := hash(text)) not in seen_hashes
                    ):
                        seen_hashes.add(key)
                        identifier.predict(" ".join(word.findall(text.lower()))[:200])
    return len(seen_hashes)


def main(sample: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Print the benchmark results."""
    with (PROJECT_DIRECTORY / "seeds/country_domains.csv").open(encoding="utf-8") as seed:
        domains = {domain: code for domain, code, is_used in csv.reader(seed) if is_used == "true"}
    rules = ReadingRules({}, None, None, True, None, domains)

    def count_paragraphs(path: Path) -> int:
        batches = prepare_rows([(SourceFile(path), 0, SINGLE_SHARD)], rules)
        return len({hash(text) for rows in batches for text in rows["text"].to_pylist() if text})

    with TemporaryDirectory() as directory:
        pages, path = _load_pages(sample), Path(directory, "pages.wet.gz")
        _write_repeated_pages(pages, path, 1)
        count_paragraphs(path)  # loads the kernels and the identifier
        for repeat_count in (20, 100):
            _write_repeated_pages(pages, path, repeat_count)
            geolect_cost, baseline_cost = (
                measure_call(partial(count_paragraphs, path)),
                measure_call(partial(_run_baseline_loop, path, rules)),
            )
            print(
                f"{geolect_cost.result:,} paragraphs: {geolect_cost.cpu_seconds:.1f} CPU-seconds "
                f"in {geolect_cost.peak_gb:.2f} GB; "
                "baseline loop "
                f"{baseline_cost.result:,} in {baseline_cost.cpu_seconds:.1f}, "
                f"ratio {baseline_cost.cpu_seconds / geolect_cost.cpu_seconds:.1f}"
            )


if __name__ == "__main__":
    typer.run(main)
