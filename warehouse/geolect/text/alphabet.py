"""Tokenisation options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Alphabet:
    """Tokenisation options. Characters in `letters` are preserved verbatim.

    `keeps_annotations` counts the words in annotations as speech. Without `segments_words`, each Han
    or Hiragana character is a word, and Thai and similar scripts are split only at spaces.
    """

    letters: str = ""
    keeps_case: bool = False
    keeps_annotations: bool = False
    segments_words: bool = True

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "Alphabet":
        """Return the options for a build's `settings`.

        A study without the setting `keep_annotations` also predates word segmentation.
        """
        return cls(
            "".join(settings.get("extra_letters", [])),
            settings.get("keep_case", False),
            settings.get("keep_annotations", True),
            "keep_annotations" in settings,
        )

    @property
    def has_escapes(self) -> bool:
        """Whether a backslash may start an escape sequence. In X-SAMPA it is part of a symbol."""
        return "\\" not in self.letters and not self.keeps_case


DEFAULT_ALPHABET = Alphabet()
