"""Benchmark variable discovery against gensim's Doc2Vec on the same text, at increasing sizes."""

from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import typer

from benchmarks.corpora import generate_batches
from benchmarks.dialects import measure_gensim
from benchmarks.measure import Cost, measure_call
from geolect.variables.discovery import build_form_table


def measure_discovery(word_count: int) -> Cost:
    """Measure discovery on a full generated corpus, ignoring the `variable_words` limit."""
    posts = pa.concat_tables(generate_batches(word_count, batch_words=min(word_count, 5_000_000)))
    place_ids = posts["author"].to_numpy() // 1000
    sample = pa.table({"words": posts["text"], "user_key": posts["author"], "place_id": place_ids})
    vocabulary = pc.unique(pc.split_pattern(posts["text"][:20_000], " ").combine_chunks().flatten())
    coordinates = posts.select(["latitude", "longitude"]).to_pandas().assign(place_id=place_ids)
    places = coordinates.drop_duplicates("place_id")
    return measure_call(lambda: build_form_table(sample, places, vocabulary, seed=0))


def main(
    millions: Annotated[str, typer.Option(help="Corpus sizes, in millions of words.")] = "2,10",
) -> None:
    """Print the benchmark results. gensim runs on the smallest size only."""
    sizes = [int(size) * 10**6 for size in millions.split(",")]
    measure_discovery(100_000)  # compiles the kernels
    for word_count in sizes:
        cost = measure_discovery(word_count)
        variable_count = len(set(cost.result["variable_id"].to_pylist()))
        print(
            f"{word_count:,} words: {variable_count:,} variables, "
            f"{cost.cpu_seconds:.1f} CPU-s, {cost.peak_gb:.1f} GB"
        )
        if word_count == min(sizes):
            baseline_seconds = measure_gensim(word_count).cpu_seconds
            print(
                f"gensim: {baseline_seconds:.1f} CPU-s, ratio {baseline_seconds / cost.cpu_seconds:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
