"""The alphabet that a model was fitted with. It is stored with the model, to tokenise new text."""

from dataclasses import dataclass

from geolect.study.serialization import ModelRows, deserialize_models
from geolect.text.alphabet import Alphabet


@dataclass(frozen=True)
class _StoredAlphabet:
    """The fields of `Alphabet`. Each default is the behaviour of the releases without that field."""

    letters: str = ""
    keeps_case: bool = False
    keeps_annotations: bool = True
    segments_words: bool = False


def restore_alphabet(rows: ModelRows) -> Alphabet:
    """Return the alphabet in the part `alphabets` of stored model `rows`.

    Models without that part were fitted with the ordinary letters, whatever the study's settings.
    """
    alphabets = deserialize_models(_StoredAlphabet, rows, "alphabets")
    stored = next(iter(alphabets.values()), _StoredAlphabet())
    return Alphabet(
        str(stored.letters),
        bool(stored.keeps_case),
        bool(stored.keeps_annotations),
        bool(stored.segments_words),
    )
