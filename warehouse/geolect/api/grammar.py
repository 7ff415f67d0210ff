"""Association between adjacent words, and construction grammars learned from it."""

from collections.abc import Iterable

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from geolect.api.validation import MAX_SEED, check_choice, check_integer
from geolect.errors import InputError
from geolect.grammar.pairs import (
    UNIT_PAIRS,
    compute_associations,
    count_language_pairs,
    count_unit_pairs,
)
from geolect.grammar.parser import deserialize_views
from geolect.grammar.results import build_grammar_tables
from geolect.grammar.sentences import Sentences
from geolect.grammar.views import build_view_tables
from geolect.runtime.tables import build_table, unpack_table
from geolect.text.batches import iter_text_batches

_MIN_WORD_COUNT = 5_000  # the lowest value of the setting min_grammar_words


def compute_delta_p(texts: Iterable[str | None]) -> pd.DataFrame:
    """Compute the directional association ΔP between adjacent words (Ellis 2007).

    ΔP(right | left) is P(right | left) - P(right | not left), from -1 to 1.

    Parameters
    ----------
    texts : iterable of str
        Texts in one language. Words are lower-cased, each number becomes "#", and no pair crosses
        a sentence boundary.

    Returns
    -------
    DataFrame
        A row per pair that occurs at least twice, by descending count. The columns are `left_word`,
        `right_word`, `pair_count`, `delta_p_right_given_left` and `delta_p_left_given_right`.
        Pairs that occur once count in the probabilities, but have no row.

    Examples
    --------
    >>> import geolect
    >>> geolect.compute_delta_p(["Of course. Of course!", "of them", "with them"]).iloc[0]
    left_word                         of
    right_word                    course
    pair_count                         2
    delta_p_right_given_left    0.666667
    delta_p_left_given_right         0.5
    Name: 0, dtype: object
    """
    sentences = Sentences.from_texts(pa.chunked_array(iter_text_batches(texts)))
    forms = sentences.forms.dictionary_encode()
    sentence_ids, word_ids = (
        sentences.sentence_ids[sentences.token_indices],
        np.arange(len(forms.dictionary)),
    )
    bounds = np.flatnonzero(np.diff(sentence_ids, prepend=-1, append=-2))
    types = pa.table(
        {"type_id": word_ids, "unit_ids": pa.FixedSizeListArray.from_arrays(word_ids, 1)}
    )
    block = count_language_pairs(pa.ListArray.from_arrays(bounds, forms.indices), types)
    pairs = compute_associations(build_table(UNIT_PAIRS, [block]))
    words = {
        f"{side}_word": forms.dictionary.take(pairs[f"{side}_id"]) for side in ("left", "right")
    }
    rows = pa.table(words).to_pandas().join(pairs.to_pandas().filter(regex="pair_count|delta_p"))
    return rows.sort_values(
        ["pair_count", *words], ascending=[False, True, True], ignore_index=True
    )


def learn_grammar(
    texts: Iterable[str | None],
    *,
    grammar: str = "association",
    dimensions: int = 100,
    seed: int = 0,
) -> pd.DataFrame:
    """Learn the constructions that best compress `texts` (Dunn 2019).

    A construction is a sequence of slots. A slot requires a "word", an induced word class such as
    C3:der/die/das, or a semantic domain such as <7:bus/zug/tram>. A sixth of the text is held out.

    Parameters
    ----------
    texts : iterable of str
        At least 5,000 words in one language. All are used, so sample a corpus of many millions.
    grammar : {"association", "frequency"}, default "association"
        Whether candidate constructions are proposed by ΔP or by frequency. The frequency grammar
        can have a few constructions even in random text, because the word classes fit its noise.
    dimensions : int, default 100
        The length of the skip-gram vectors from which semantic domains are clustered.
    seed : int, default 0
        The seed of those vectors and their clustering.

    Returns
    -------
    DataFrame
        A row per construction, by descending `use_count`: its uses in the best parse of the training
        text. `frequency` counts all its matches in `texts`, including overlapping ones. The other
        columns are `construction_id`, `pattern`, `slots` (a list) and `examples` (up to 5 matches).

    Examples
    --------
    >>> import geolect
    >>> import numpy as np
    >>> vocabulary = [onset + rhyme for onset in "bdgklmnprt" for rhyme in ("a", "el", "im", "os")]
    >>> words = np.random.default_rng(0).choice(vocabulary, (800, 10)).astype(object)
    >>> words[::10, 3:7] = ["so", "far", "as", "known"]  # a fixed phrase among random words
    >>> constructions = geolect.learn_grammar(map(" ".join, words))
    >>> constructions.loc[0, ["examples", "frequency"]].to_dict()
    {'examples': ['so far as known'], 'frequency': 80}
    """
    check_choice("grammar", grammar, ("association", "frequency"))
    check_integer("dimensions", dimensions, 2, 1000)
    check_integer("seed", seed, 0, MAX_SEED)
    text_column = pa.chunked_array(iter_text_batches(texts))
    if (word_count := len(Sentences.from_texts(text_column).forms)) < _MIN_WORD_COUNT:
        raise InputError(f"texts must have at least {_MIN_WORD_COUNT:,} words; got {word_count:,}.")
    documents = pa.table(
        {
            "document_id": np.arange(len(text_column)),
            "language": pa.repeat("und", len(text_column)),
            "text": text_column,
            "tags": pa.nulls(len(text_column), pa.string()),
        }
    )
    with threadpool_limits(1):  # as in a build, so that sums do not depend on the core count
        views = build_view_tables(documents, [], dimensions=dimensions, seed=seed)
    pairs = count_unit_pairs(unpack_table(views, "sentences"), unpack_table(views, "types"))
    with duckdb.connect() as connection:
        model_rows = connection.from_arrow(unpack_table(views, "stored")).fetchall()
    tables = build_grammar_tables(
        documents, deserialize_views(model_rows), compute_associations(pairs)
    )
    constructions, examples = (
        unpack_table(tables, name)
        .to_pandas()
        .set_index("grammar")
        .loc[lambda rows: rows.index == grammar]
        for name in ("constructions", "examples")
    )
    example_lists = examples.groupby("construction_id").example.agg(list)
    return (
        constructions.drop(columns="language")
        .reset_index(drop=True)
        .assign(
            slots=lambda rows: rows.slots.map(list),
            examples=lambda rows: rows.construction_id.map(example_lists),
        )
    )
