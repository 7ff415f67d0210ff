"""Benchmark dialect maps against gensim's Doc2Vec, on many places, and on the demo."""

import os
from collections.abc import Iterator
from pathlib import Path

import duckdb
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from benchmarks.commands import measure_build, measure_dbt, reset_study
from benchmarks.corpora import generate_batches, write_corpus
from benchmarks.measure import Cost, measure_call, measure_median_of_three
from geolect.dialects.doc2vec import PAPER_SETTINGS

_BASELINE_WORD_COUNT = 5_000_000


def measure_gensim(word_count: int) -> Cost:
    """Measure Doc2Vec training alone, with the paper's settings, on all cores."""
    [posts] = generate_batches(word_count, batch_words=word_count)
    documents = [
        TaggedDocument(text.split(), [place])
        for place, text in zip(*posts.select(["place", "text"]).to_pydict().values(), strict=True)
    ]
    model = Doc2Vec(**PAPER_SETTINGS, workers=os.cpu_count())
    model.build_vocab(documents)
    return measure_call(
        lambda: model.train(documents, total_examples=len(documents), epochs=model.epochs)
    )


def compare_with_gensim(directory: Path, word_count: int) -> Iterator[str]:
    """Compare a build from files to scored regions with Doc2Vec training alone on all cores."""
    corpus = write_corpus(directory / f"words_{word_count}", word_count)
    options = ["--only", "dialects", "--set", "embedding_methods=[counts]"]
    db = directory / "maps.duckdb"
    default_cost = measure_median_of_three(
        lambda: measure_build(corpus, "--db", reset_study(db), *options)
    )
    yield f"dialect maps from {word_count:,} words, the median of three: {_format_cost(default_cost)}"
    parquet_options = [*options, "--set", "text_in_parquet=true"]
    parquet_cost = measure_median_of_three(
        lambda: measure_build(corpus, "--db", reset_study(db), *parquet_options)
    )
    yield f"the same with the text in Parquet: {_format_cost(parquet_cost)}"
    single_file = directory / f"one_file_{word_count}.csv"
    if not single_file.exists():
        duckdb.read_csv(str(corpus / "*.csv")).select("* exclude (language)").write_csv(
            str(single_file)
        )
    single_file_cost = measure_build(single_file, "--db", reset_study(db), *options)
    yield f"the same from one file without languages, once: {_format_cost(single_file_cost)}"
    gensim_cost = measure_gensim(_BASELINE_WORD_COUNT)
    scaled_seconds = gensim_cost.seconds * word_count / _BASELINE_WORD_COUNT
    ratios = ", ".join(
        f"{scaled_seconds / cost.seconds:.0f}"
        for cost in (default_cost, parquet_cost, single_file_cost)
    )
    yield (
        f"gensim on {_BASELINE_WORD_COUNT:,} words: {_format_cost(gensim_cost)}; "
        f"ratios when scaled {ratios}"
    )


def _format_cost(cost: Cost) -> str:
    return f"{cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU-seconds, {cost.peak_gb:.1f} GB"


def benchmark_many_places(directory: Path) -> Iterator[str]:
    """Measure the dialects and words areas for 20,000 places."""
    corpus = write_corpus(directory / "many_places", 10_000_000, place_count=20_000)
    options = ["--only", "words", "--set", "min_place_words=1"]
    cost = measure_build(corpus, "--db", reset_study(directory / "places.duckdb"), *options)
    yield f"dialects and words for 20,000 places: {cost.seconds:.0f} s, {cost.peak_gb:.1f} GB"


def benchmark_demo(directory: Path) -> Iterator[str]:
    """Compare the full demo build with a cold `dbt parse`."""
    db = reset_study(directory / "demo.duckdb")
    parse_seconds, build_seconds = (
        measure_dbt(db, command, "--no-partial-parse").seconds for command in ("parse", "build")
    )
    yield (
        f"demo: {build_seconds:.0f} s, cold dbt parse {parse_seconds:.1f} s, "
        f"ratio {build_seconds / parse_seconds:.1f}"
    )
