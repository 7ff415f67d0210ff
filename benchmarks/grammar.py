"""Benchmark the grammar area against c2xg and gensim, in CPU-seconds.

python -m benchmarks.grammar STUDY    # a study with a grammar of 5,000 constructions or more
"""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import typer
from threadpoolctl import threadpool_limits

from benchmarks.c2xg_baseline import (
    compute_c2xg_associations,
    convert_to_c2xg_lines,
    count_c2xg_matches,
)
from benchmarks.measure import measure_call
from geolect.grammar.domains import train_skip_gram
from geolect.grammar.matching import find_matches
from geolect.grammar.pairs import compute_associations, count_unit_pairs
from geolect.grammar.parser import deserialize_views, load_parser
from geolect.grammar.results import build_grammar_tables
from geolect.grammar.sentences import Sentences
from geolect.grammar.views import build_view_tables
from geolect.runtime.tables import unpack_table
from geolect.settings import get_default_settings
from geolect.study.reader import open_study

_BASELINE_PARSE_TOKENS, _BASELINE_COUNT_TOKENS = 30_000, 300_000


def _compute_associations(views: pa.Table) -> pa.Table:
    """Count unit pairs as `int_unit_pairs` does, and run the SQL that computes their ΔP."""
    pairs = count_unit_pairs(unpack_table(views, "sentences"), unpack_table(views, "types"))
    return compute_associations(pairs)


def _print_comparison(label: str, geolect_rate: float, baseline_rate: float) -> None:
    print(
        f"{label}: {geolect_rate:,.0f} words per CPU-second, c2xg {baseline_rate:,.0f}, "
        f"ratio {geolect_rate / baseline_rate:,.0f}"
    )


def main(study: Path) -> None:
    """Print the benchmark results."""
    with open_study(study) as connection:
        documents = connection.sql(
            "from intermediate.int_grammar_texts order by draw"
        ).to_arrow_table()
    dimensions, parser = get_default_settings()["semantic_dimensions"], load_parser(study)
    [(language, views)] = parser.views.items()
    sentences = Sentences.from_texts(documents["text"])
    units, word_count = (
        views.lexicon.get_units(views.encode_types(sentences)),
        len(sentences.token_indices),
    )

    patterns = parser.grammars[f"{language}/association"].patterns[:5000]
    prefix_units = np.vstack([units[:_BASELINE_PARSE_TOKENS], [-1] * 3])
    # warm-up that imports c2xg
    count_c2xg_matches(
        patterns[:5], views.lexicon.get_view_indices(patterns[:5]), prefix_units[-50:]
    )
    baseline_cost = measure_call(
        lambda: count_c2xg_matches(patterns, views.lexicon.get_view_indices(patterns), prefix_units)
    )
    counts = np.bincount(
        find_matches(patterns, prefix_units).constructions, minlength=len(patterns)
    )
    assert (baseline_cost.result == counts).all()
    geolect_cost = measure_call(lambda: find_matches(patterns, units))
    _print_comparison(
        "parsing",
        word_count / geolect_cost.cpu_seconds,
        (prefix_units[:, 1] >= 0).sum() / baseline_cost.cpu_seconds,
    )

    with threadpool_limits(1):
        view_cost = measure_call(
            lambda: build_view_tables(documents, [], dimensions=dimensions, seed=0)
        )
        counting_cost = measure_call(lambda: _compute_associations(view_cost.result))
        fitted_views = deserialize_views(
            duckdb.from_arrow(unpack_table(view_cost.result, "stored")).fetchall()
        )
        search_cost = measure_call(
            lambda: build_grammar_tables(documents, fitted_views, counting_cost.result)
        )
    lines = convert_to_c2xg_lines(units[:_BASELINE_COUNT_TOKENS])
    baseline_cost = measure_call(lambda: compute_c2xg_associations(lines))
    training_token_count = views.lexicon.type_counts.sum()
    _print_comparison(
        "counting with ΔP",
        training_token_count / counting_cost.cpu_seconds,
        sum(map(len, lines)) / baseline_cost.cpu_seconds,
    )

    forms = pa.ListArray.from_arrays(
        np.flatnonzero(np.diff(sentences.stream_positions, prepend=-1, append=-1) != 1),
        sentences.forms,
    ).to_pylist()
    skip_gram_seconds = measure_call(
        lambda: train_skip_gram(forms, dimensions=dimensions, seed=0)
    ).cpu_seconds
    steps = view_cost, counting_cost, search_cost
    total_seconds, peak_gb = (
        sum(step.cpu_seconds for step in steps),
        max(step.peak_gb for step in steps),
    )
    print(
        f"learning from {word_count:,} words: "
        f"{total_seconds:.0f} CPU-seconds in {peak_gb:.1f} GB, skip-gram alone "
        f"{skip_gram_seconds:.0f}, ratio {total_seconds / skip_gram_seconds:.1f}"
    )


if __name__ == "__main__":
    typer.run(main)
