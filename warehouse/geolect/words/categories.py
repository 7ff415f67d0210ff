"""Detection of words that are not dialect evidence: names and foreign words."""

import pandas as pd
import pyarrow as pa

from geolect.geography.sphere import compute_place_points
from geolect.runtime.tables import build_table
from geolect.text.alphabet import Alphabet
from geolect.text.corpus_languages import find_foreign_words
from geolect.text.languages import STANDARD_LANGUAGES
from geolect.words import names
from geolect.words.place_names import find_area_name_words

WORD_CATEGORIES = pa.schema(dict.fromkeys(["word", "kind", "language"], pa.string()))
_NOUN_CAPITALISING_LANGUAGES = ("de", "lb")


def build_word_category_table(
    sample: pa.Table,
    places: pd.DataFrame,
    gazetteer: pd.DataFrame,
    alphabet: Alphabet,
    language_model: str | None = None,
) -> pa.Table:
    """Return a row per name and foreign word in `sample`, which has text, place_id and item.

    `gazetteer` is the result of `build_place_name_table` for the located `places`.
    """
    if not len(sample):
        return WORD_CATEGORIES.empty_table()
    cased_words = names.CasedWords.from_texts(sample["text"], alphabet)
    stream = cased_words.stream
    main_language, languages = find_foreign_words(stream, language_model)
    is_elicited = sample["item"].null_count < len(sample) / 2
    text_place_indices = pd.Index(places.place_id).get_indexer(sample["place_id"].to_numpy())
    is_name = names.detect_capitalised_words(cased_words, text_place_indices) & (
        not (alphabet.keeps_case or is_elicited)
    )
    if STANDARD_LANGUAGES.get(main_language, main_language) in _NOUN_CAPITALISING_LANGUAGES:
        is_name &= ~names.detect_common_nouns(cased_words)
    if len(places) > 1 and not is_elicited:
        frequent_words = stream.words.filter(stream.count_words() >= 3).to_pylist()
        name_points = pd.concat(
            [gazetteer, find_area_name_words(frequent_words, set(places.country_code))]
        )
        is_name |= names.detect_local_names(
            stream, text_place_indices, compute_place_points(places), name_points
        )
    is_confident_name = is_name & (
        cased_words.capitalised_counts >= 0.8 * cased_words.informative_counts
    )
    is_name |= names.detect_name_derivatives(
        stream, is_confident_name if cased_words.is_capital.any() else is_name
    )
    is_foreign = pd.notna(languages) & ~is_name
    blocks = [
        {"word": stream.words.filter(is_name), "kind": "name"},
        {
            "word": stream.words.filter(is_foreign),
            "kind": "foreign",
            "language": languages[is_foreign],
        },
    ]
    return build_table(WORD_CATEGORIES, blocks)
