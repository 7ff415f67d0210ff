"""Normalised keys for matching different spellings of a name."""

import unicodedata

import regex

_SEPARATORS = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_ACCENTS = regex.compile(r"[\u0300-\u036f]")


def normalise_name(name: str) -> str:
    """Return `name` with case, spacing, punctuation and Unicode composition normalised."""
    return str(_SEPARATORS.sub(" ", unicodedata.normalize("NFKC", name).casefold()).strip())


def fold_name(name: str) -> str:
    """Return `normalise_name(name)` with accents removed."""
    if name.isascii() and name.isalnum():
        return name.lower()
    return str(_ACCENTS.sub("", unicodedata.normalize("NFD", normalise_name(name))))
