"""Classification of new text with each language's stored model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import softmax

from geolect.grammar.parser import Parser, load_parser
from geolect.study.serialization import deserialize_models, read_model_rows
from geolect.text.batches import align_index, iter_batches_with_languages
from geolect.text.familiarity import Familiarity
from geolect.text.terms import lookup_indices, reweight_rows
from geolect.text.tokens import tokenise, tokenise_to_lists
from geolect.varieties.features import FEATURE_SETS, Features, count_features
from geolect.varieties.samples import SAMPLE_WORDS, split_into_samples

_MIN_KNOWN_SHARE = 0.3  # a text with fewer in-vocabulary words is in another language


@dataclass(frozen=True)
class VarietyModel(Features):
    """One language's best feature set, fitted to all of its samples."""

    varieties: pa.Array
    emphasis: np.ndarray  # a weight for each feature: see `compute_g_test_weights`
    coefficients: np.ndarray
    sharpness: float  # the inverse softmax temperature, chosen on held-out samples


@dataclass(frozen=True)
class Classifier:
    """A model for each language, and the parser that extracts their construction features."""

    models: dict[str, VarietyModel]
    parser: Parser
    familiarity: dict[str, Familiarity] = field(default_factory=dict)

    def classify(
        self, texts: Iterable[str | None], *, language: str | Iterable[str | None] | None = None
    ) -> pd.DataFrame:
        """Return a row per text: variety, score, language, word_count and status.

        `score` is the variety's probability, calibrated on samples of 1,000 words. A longer text
        gets the mean margins of its samples. Out-of-distribution text has the status `unknown` and
        no prediction. `language` is as for `Parser.parse`.
        """
        results, alphabet = [], self.parser.alphabet
        for batch, languages in iter_batches_with_languages(
            texts, language, self.models, alphabet, self.parser.language_model
        ):
            word_counts = tokenise(batch, alphabet).count_words()
            rows = pd.DataFrame(
                {"variety": None, "score": np.nan, "language": languages, "word_count": word_counts}
            )
            rows["status"] = np.where(word_counts > 0, "no classifier for its language", "empty")
            supported_rows = rows[(word_counts > 0) & rows.language.isin(self.models)]
            for language_code, indices in supported_rows.groupby("language").groups.items():
                rows.update(
                    self._classify_batch(
                        batch.take(indices.to_numpy()), word_counts[indices], language_code
                    ).set_axis(indices)
                )
            results.append(rows)
        return align_index(pd.concat(results, ignore_index=True), texts)

    def _classify_batch(
        self, texts: pa.Array, word_counts: np.ndarray, language: str
    ) -> pd.DataFrame:
        model, samples, text_indices, sample_weights = self.models[language], [], [], []
        alphabet = self.parser.alphabet
        for index, (text, word_count) in enumerate(
            zip(texts.to_pylist(), word_counts, strict=True)
        ):
            full_samples, remainder = (
                split_into_samples(text, alphabet) if word_count > SAMPLE_WORDS else ([], text)
            )
            samples += [*full_samples, remainder]
            text_indices += [index] * (len(full_samples) + 1)
            sample_weights += [SAMPLE_WORDS / word_count] * len(full_samples) + [
                1 - len(full_samples) * SAMPLE_WORDS / word_count
            ]
        counts = count_features(samples, self.parser, language, list(FEATURE_SETS[model.name]))
        margins = np.zeros((len(texts), len(model.varieties)))
        sample_margins = (
            reweight_rows(model.transform_counts(counts), model.emphasis) @ model.coefficients
        )
        np.add.at(margins, text_indices, sample_margins * np.array(sample_weights)[:, None])
        probabilities, is_known = softmax(model.sharpness * margins, axis=1), margins.any(axis=1)
        words = tokenise_to_lists(texts, alphabet)
        is_in_vocabulary = (
            lookup_indices(self.parser.views[language].lexicon.words, words.flatten()) >= 0
        )
        is_known &= (
            np.bincount(words.value_parent_indices(), is_in_vocabulary, len(texts))
            >= _MIN_KNOWN_SHARE * word_counts
        )
        if language in self.familiarity:
            is_known &= self.familiarity[language].is_familiar(texts, alphabet)
        columns = {
            "variety": model.varieties.take(probabilities.argmax(axis=1)).to_pylist(),
            "score": probabilities.max(axis=1).round(3),
        }
        return (
            pd.DataFrame(columns)[is_known]
            .reindex(range(len(texts)))
            .assign(status=np.where(is_known, "classified", "unknown"))
        )


def load_classifier(db: str | Path) -> Classifier:
    """Load a study's classifiers, for reuse on many batches of text.

    Parameters
    ----------
    db : str or Path
        The study's DuckDB file, built with the area `varieties`.

    Returns
    -------
    Classifier
        Its method `classify` takes the arguments of `geolect.classify`, without `db`.
    """
    rows = read_model_rows(db, table="classifiers", area="varieties")
    models = deserialize_models(VarietyModel, rows, "classifiers")
    return Classifier(models, load_parser(db), deserialize_models(Familiarity, rows, "familiarity"))


def classify(
    db: str | Path, texts: Iterable[str | None], *, language: str | None = None
) -> pd.DataFrame:
    """Predict each text's variety with a study's best classifier.

    Parameters
    ----------
    db : str or Path
        The study's DuckDB file, built with the area `varieties`.
    texts : iterable of str
        The texts. A single string is one text, and a missing value is an empty text.
    language : str, optional
        The texts' language code. By default it is identified, if the study has several languages.

    Returns
    -------
    DataFrame
        A row per text: variety, score, language, word_count and status. See `Classifier.classify`.
    """
    return load_classifier(db).classify(texts, language=language)
