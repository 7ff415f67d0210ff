"""The paper's text preprocessing for Doc2Vec."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import Stemmer
import stopwordsiso
from gensim.models.phrases import FrozenPhrases, Phrases

from geolect.text.languages import STANDARD_LANGUAGES


@dataclass(frozen=True)
class TextPreprocessor:
    """Drops stop words and place names, merges words by stem, and joins collocations."""

    forms: dict[str, str]
    collocations: FrozenPhrases

    def __call__(self, words: Sequence[str]) -> list[str]:
        return list(self.collocations[[self.forms[word] for word in words if word in self.forms]])


def fit_preprocessor(
    texts: Sequence[Sequence[str]], *, language: str | None, place_names: Collection[str]
) -> TextPreprocessor:
    """Fit a `TextPreprocessor` on `texts`, which are lists of word forms.

    Words that share a Snowball stem map to their most frequent form. The stemmers strip accents
    that dialect spelling needs, so words whose stems differ in accents are not merged. If
    `language` has no stop list or no stemmer, that step is skipped.
    """
    language = STANDARD_LANGUAGES.get(language or "", language or "")
    language = "hr" if language == "sh" else language  # the only BCMS language with a stop list
    excluded_words = stopwordsiso.stopwords(language) | set(place_names)
    counts = Counter(chain.from_iterable(texts))
    words = [word for word, _ in counts.most_common() if word not in excluded_words]
    try:
        stems = Stemmer.Stemmer(language).stemWords(words)
    except KeyError:
        stems = words
    canonical_forms: dict[tuple[str, str], str] = {}
    forms = {}
    for word, stem in zip(words, stems, strict=True):
        accents = "".join(letter for letter in word[: len(stem)] if not letter.isascii())
        forms[word] = canonical_forms.setdefault((stem, accents), word)
    normalised_texts = ([forms[word] for word in text if word in forms] for text in texts)
    return TextPreprocessor(forms, Phrases(normalised_texts).freeze())
