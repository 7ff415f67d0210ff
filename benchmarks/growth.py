"""Benchmark the corpus and word counts in incremental builds and on a Dask cluster."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil
from distributed import Client

from benchmarks.commands import BIN_DIRECTORY, MEMORY_LIMIT, measure_dbt, reset_study
from benchmarks.corpora import write_corpus
from benchmarks.measure import Cost
from geolect.study.reader import open_study

# `geolect build` also excludes these tests, because they check the code and not the input.
_EXCLUDE_TEST_OPTIONS = ["--exclude-resource-type=unit_test", "--exclude=test_name:unique_grain"]
_DIGEST_QUERIES = [
    "select sum(hash(document_id, text, place_id, language, author)) from documents",
    "select sum(hash(places)) from places",
    """
    select sum(hash(word, place_id)::hugeint * word_count)
    from (
        select word, unnest(group_ids) as place_id, unnest(counts) as word_count
        from intermediate.int_word_counts
    )
    """,
]


def _measure_corpus_build(corpus: Path, db: Path, **settings: Any) -> Cost:
    """Measure a build of the corpus area and the word counts, with the text in Parquet."""
    settings |= {"corpus": str(corpus), "memory_limit": MEMORY_LIMIT}
    dbt_vars = json.dumps(settings | {"text_in_parquet": True})
    return measure_dbt(
        db,
        "build",
        *_EXCLUDE_TEST_OPTIONS,
        "--select",
        "+tag:corpus",
        "+int_word_counts",
        "--vars",
        dbt_vars,
    )


def _digest_and_delete_study(db: Path) -> list[Any]:
    """Return digests of the documents, places and word counts, and delete the study to free disk."""
    with open_study(db) as study:
        digests = [study.sql(query).fetchall() for query in _DIGEST_QUERIES]
    reset_study(db)
    return digests


def _format_verdict(is_equal: bool) -> str:
    return "the tables are equal" if is_equal else "THE TABLES DIFFER"


def benchmark_incremental(directory: Path, word_count: int) -> Iterator[str]:
    """Compare adding 1% more files to a study with a full rebuild."""
    corpus = write_corpus(directory / f"words_{word_count}", word_count)
    extra_corpus = write_corpus(
        directory / f"extra_{word_count}", word_count // 100, file_count=1, seed=1
    )
    db = reset_study(directory / "incremental.duckdb")
    _measure_corpus_build(corpus, db)
    with ExitStack() as stack:
        stack.callback(Path(shutil.copy(next(extra_corpus.iterdir()), corpus / "added.csv")).unlink)
        incremental_cost, incremental_digests = (
            _measure_corpus_build(corpus, db),
            _digest_and_delete_study(db),
        )
        full_cost = _measure_corpus_build(corpus, db)
    yield (
        f"corpus and word counts, {word_count:,} words: {full_cost.seconds:.1f} s and "
        f"{full_cost.cpu_seconds:.0f} CPU-seconds; "
        f"for 1% more files {incremental_cost.seconds:.1f} s and "
        f"{incremental_cost.cpu_seconds:.0f}, or {incremental_cost.seconds / full_cost.seconds:.0%} and "
        f"{incremental_cost.cpu_seconds / full_cost.cpu_seconds:.0%}; "
        f"{_format_verdict(incremental_digests == _digest_and_delete_study(db))}"
    )


@contextmanager
def start_loopback_cluster(directory: Path) -> Iterator[tuple[Client, dict[str, psutil.Popen]]]:
    """Run a scheduler and the workers `a` and `b` as separate processes.

    Yield the client and the processes by name.
    """
    connection_options: list[Any] = [
        "--scheduler-file",
        directory / "scheduler.json",
        "--host",
        "127.0.0.1",
    ]
    connection_options += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker_command = [
        BIN_DIRECTORY / "dask",
        "worker",
        *connection_options,
        "--no-nanny",
        "--nthreads",
        "1",
        "--name",
    ]
    commands = {
        "scheduler": [BIN_DIRECTORY / "dask", "scheduler", *connection_options, "--port", "0"]
    }
    commands |= {name: [*worker_command, name] for name in "ab"}
    (directory / "scheduler.json").unlink(missing_ok=True)
    with ExitStack() as stack:
        processes = {}
        for name, command in commands.items():
            process = psutil.Popen(command, cwd=directory, stderr=subprocess.DEVNULL)
            processes[name] = stack.enter_context(process)
            stack.callback(_stop_process, process)
        client = stack.enter_context(
            Client(scheduler_file=directory / "scheduler.json", timeout=60)
        )
        client.wait_for_workers(2, timeout=60)
        yield client, processes


def _stop_process(process: psutil.Popen) -> None:
    if process.poll() is None:
        process.kill()


def benchmark_cluster(directory: Path, sizes: list[int]) -> Iterator[str]:
    """Measure the build process's share of the CPU time added from the first to the last of
    `sizes`.

    The first size is also built without the cluster, to compare the tables.
    """
    db, costs = directory / "cluster.duckdb", []
    corpora = [write_corpus(directory / f"words_{word_count}", word_count) for word_count in sizes]
    _measure_corpus_build(corpora[0], reset_study(db))
    local_digests = _digest_and_delete_study(db)
    for word_count, corpus in zip(sizes, corpora, strict=True):
        with start_loopback_cluster(directory) as (client, processes):
            cost = _measure_corpus_build(
                corpus, reset_study(db), scheduler=client.scheduler.address
            )
            cluster_seconds = sum(sum(process.cpu_times()[:2]) for process in processes.values())
        costs.append((cost.cpu_seconds, cluster_seconds))
        verdict = (
            f"; {_format_verdict(_digest_and_delete_study(db) == local_digests)}"
            if word_count == sizes[0]
            else ""
        )
        yield (
            f"on a cluster, {word_count:,} words: "
            f"the building process {cost.cpu_seconds:.0f} CPU-seconds "
            f"and {cost.peak_gb:.1f} GB, the cluster {cluster_seconds:.0f}{verdict}"
        )
    reset_study(db)
    if len(costs) > 1:
        driver_seconds, cluster_seconds = (
            largest_seconds - smallest_seconds
            for smallest_seconds, largest_seconds in zip(costs[0], costs[-1], strict=True)
        )
        yield (
            "the building process does "
            f"{driver_seconds / (driver_seconds + cluster_seconds):.0%} of the added CPU time"
        )
