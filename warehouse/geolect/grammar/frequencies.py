"""Construction counts per place, over the full corpus."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation
from scipy import sparse

from geolect.corpus.partitions import Partition
from geolect.grammar.matching import count_slots, find_matches
from geolect.grammar.parser import Parser
from geolect.runtime.batching import iter_batches
from geolect.runtime.tables import build_table, pack_tables
from geolect.stats.contingency import count_coordinates
from geolect.text.counting import TEXT_BATCH_SIZE
from geolect.text.terms import lookup_indices

FOLD_COUNT = 16  # user folds per place, for estimating a construction's variance

_KEY_FIELDS = {"language": pa.string(), "place_id": pa.int32()}
COUNTS_SCHEMA = pa.schema(
    {
        **_KEY_FIELDS,
        "grammar": pa.string(),
        "construction_id": pa.int32(),
        "match_count": pa.int32(),
    }
)
EVIDENCE_SCHEMA = pa.schema(
    {
        **_KEY_FIELDS,
        "construction_id": pa.int32(),
        "evidence_count": pa.int32(),
        "weighted_square": pa.float32(),
    }
)
SIZES_SCHEMA = pa.schema({**_KEY_FIELDS, "token_count": pa.int64(), "fold_count": pa.int32()})

CountMatrices = dict[tuple[str, str], sparse.csr_array]  # keyed by (language, count type)


def count_partition_matches(
    _: Partition, texts: DuckDBPyRelation, *, parser: Parser, names: pa.Array, place_count: int
) -> CountMatrices:
    """Count the matches in rows of text, tags, language, place_id, fold and is_evidence."""
    batches = ((batch, batch.nbytes) for batch in texts.to_arrow_reader(TEXT_BATCH_SIZE))
    count_batches = partial(_count_batches, parser=parser, names=names, place_count=place_count + 1)
    return _sum_matrices(map(count_batches, iter_batches(batches)))


def _sum_matrices(summands: Iterable[CountMatrices]) -> CountMatrices:
    stacks: dict[tuple[str, str], list[sparse.csr_array]] = defaultdict(list)
    for matrices in summands:
        for name, matrix in matrices.items():
            stack = stacks[name]
            stack.append(matrix)
            # Adding only matrices of similar size keeps the running time near linear.
            while len(stack) > 1 and 2 * stack[-1].nnz >= stack[-2].nnz:
                stack.append(stack.pop() + stack.pop())
    return {key: sum(stack[1:], stack[0]) for key, stack in stacks.items()}


def build_frequency_tables(partition_counts: Iterable[CountMatrices], place_count: int) -> pa.Table:
    """Sum the results of `count_partition_matches` into three tables.

    `counts` covers all matches. `evidence` covers the association grammar's matches that contain no
    name, in texts with `is_evidence`. `sizes` has the word counts of those texts.
    """
    totals = _sum_matrices(partition_counts)
    counts, evidence, sizes = [], [], []
    for language in sorted({language for language, _ in totals}):
        for grammar in ("association", "frequency"):
            place_ids, construction_indices, match_counts = sparse.find(totals[language, grammar])
            key = {"language": language, "grammar": grammar, "place_id": place_ids}
            counts.append(
                {**key, "construction_id": construction_indices + 1, "match_count": match_counts}
            )
        word_counts, fold_counts = (
            totals[language, "words"].toarray()[:, 0],
            totals[language, "evidence"],
        )
        fold_rows = np.arange(len(word_counts))
        fold_to_place = sparse.csr_array(
            (np.ones(len(word_counts), np.int32), (fold_rows // FOLD_COUNT, fold_rows))
        )
        place_ids, construction_indices, match_counts = sparse.find(fold_to_place @ fold_counts)
        squares = (
            fold_to_place
            @ sparse.diags_array(1 / np.maximum(word_counts, 1))
            @ fold_counts.astype(float).power(2)
        )
        key = {
            "language": language,
            "place_id": place_ids,
            "construction_id": construction_indices + 1,
        }
        evidence.append(
            {
                **key,
                "evidence_count": match_counts,
                "weighted_square": sparse.find(squares)[2].astype(np.float32),
            }
        )
        key = {"language": language, "place_id": np.arange(place_count + 1)}
        sizes.append(
            {
                **key,
                "token_count": fold_to_place @ word_counts,
                "fold_count": fold_to_place @ (word_counts > 0),
            }
        )
    return pack_tables(
        counts=build_table(COUNTS_SCHEMA, counts),
        evidence=build_table(EVIDENCE_SCHEMA, evidence),
        sizes=build_table(SIZES_SCHEMA, sizes),
    )


def _count_batches(
    batches: list[pa.RecordBatch], parser: Parser, names: pa.Array, place_count: int
) -> CountMatrices:
    table, matrices = pa.Table.from_batches(batches), {}
    for language in pc.unique(table["language"]).to_pylist():
        texts, views = table.filter(pc.field("language") == language), parser.views[language]
        sentences = views.split_sentences(texts["text"])
        units = views.lexicon.get_units(views.encode_types(sentences, texts["tags"]))
        place_ids, is_evidence = texts["place_id"].to_numpy(), texts["is_evidence"].to_numpy()
        fold_rows, text_indices = (
            place_ids * FOLD_COUNT + texts["fold"].to_numpy(),
            sentences.build_stream(sentences.text_indices),
        )
        cumulative_name_counts = np.append(
            0, np.cumsum(sentences.build_stream(lookup_indices(names, sentences.forms)) >= 0)
        )
        word_rows = fold_rows[sentences.text_indices[is_evidence[sentences.text_indices]]]
        matrices[language, "words"] = count_coordinates(
            word_rows, np.zeros_like(word_rows), (place_count * FOLD_COUNT, 1)
        )
        for grammar in ("association", "frequency"):
            patterns = parser.grammars[f"{language}/{grammar}"].patterns
            matches = find_matches(patterns, units)
            starts, constructions = matches.starts, matches.constructions
            matrices[language, grammar] = count_coordinates(
                place_ids[text_indices[starts]], constructions, (place_count, len(patterns))
            )
            if grammar == "association":
                has_name = (
                    cumulative_name_counts[starts + count_slots(patterns)[constructions]]
                    > cumulative_name_counts[starts]
                )
                is_counted = is_evidence[text_indices[starts]] & ~has_name
                shape = place_count * FOLD_COUNT, len(patterns)
                matrices[language, "evidence"] = count_coordinates(
                    fold_rows[text_indices[starts[is_counted]]], constructions[is_counted], shape
                )
    return matrices
