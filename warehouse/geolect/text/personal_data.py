"""Patterns of contact details, and tests for people's names."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

import pycountry
import regex

_GENERIC_DOMAINS = "com|org|net|edu|gov|mil|info|biz|name|email|online|example|test|invalid"
_COUNTRY_DOMAINS = "|".join(["uk", "eu", *(row.alpha_2.lower() for row in pycountry.countries)])
# The top-level domain is checked because X-SAMPA writes schwa as @ and a syllable break as a dot.
EMAIL_ADDRESS = (
    rf"(?<![\w.+-])(?:[\w.+-]+@(?:\w[\w-]*\.)+(?i:{_GENERIC_DOMAINS})"
    rf"|[\w.+-]{{2,}}@(?:\w[\w-]+\.)+(?i:{_COUNTRY_DOMAINS}))(?![\w@]|\.\w)"
)
URL = r"(?i:https?://|www\.)\S+"
IP_ADDRESS = (
    r"(?<![\w.])(?:\d{1,3}(?:\.(?:\d{1,3}|\*|x+)){3}"
    r"|[0-9a-fA-F]{4}(?::[0-9a-fA-F]{0,4}){2,7}(?<=\d.*))(?![\w:]|\.\d)"
)
# Seven digits after a prefix, eight or more digits, or 555-0199. Decimals, dates and sequences of
# the tone numbers 1 to 5 do not match.
TELEPHONE_NUMBER = (
    r"(?<![\w.,+-])(?!\d+[.,]\d+(?![.\d])|\d{4}-\d\d-\d\d(?![\d-])|\d\d?[-./]\d\d?[-./]\d{2,4}(?![-./\d])"
    r"|(?:[1-5]{1,3}[ -])+[1-5]{1,3}(?![ -]?\d))"
    r"(?:(?:\(?\+|\(|(?=0))\d(?:[-./() ]{0,3}\d){6,14}|\d(?:[-. ]?\d){7,14}|\d{3}-\d{4})"
    r"(?: ?x\d{1,5})?(?!\w|[.,]\d)"
)
_STREET_SUFFIXES = (
    "straße|strasse|str\\.?|weg|gasse|platz|allee|straat|laan|plein|gracht|gatan|vägen|gade|vej"
    "|veien|gata|katu|tie|utca|út|sokak|caddesi|ulica|улица"
)
_STREET_NOUNS = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|close|court|boulevard|blvd|terrace"
)
_STREET_PREFIXES = (
    "rue|avenue|chemin|boulevard|calle|carrer|avenida|av|plaza|paseo|rua|via|viale|piazza|corso"
    "|ul|ulica|strada|jalan|ул|улица|вул|проспект"
)
_HOUSE_NUMBER = r"\d{1,5}[a-zA-Z]?\b"
STREET_ADDRESS = (
    rf"\b(?i:[\p{{L}}-]{{2,}} ?(?:{_STREET_SUFFIXES}) {_HOUSE_NUMBER}"
    rf"|{_HOUSE_NUMBER},? (?:\p{{L}}+ ){{1,3}}(?:{_STREET_NOUNS})\b"
    rf"|{_HOUSE_NUMBER},? (?:rue|avenue|chemin|boulevard|impasse)(?: [\p{{L}}'-]+){{1,4}}"
    rf"|(?:{_STREET_PREFIXES})\.? (?:[\p{{L}}'-]+,? ){{1,4}}{_HOUSE_NUMBER})"
    r"|\p{Han}+[路街巷]\d+[号號]|\d+丁目[\d番号-]+"
)

_NAME_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\d'’-]*")
_NAME_SHAPE = regex.compile(r"(?:\p{L}[\p{L}\p{M}\d'’-]*[., ]*){1,5}+")
_UNSPACED_NAME = regex.compile(r"[\p{Han}\p{Hangul}][\p{Han}\p{Hangul}\p{Hiragana} ]{1,5}")
_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "do", "dos", "du", "el", "la"}
_PARTICLES |= {"le", "ten", "ter", "van", "von", "y", "zu"}


@cache
def load_names(attribute_part: str) -> frozenset[str]:
    """The case-folded names of all Faker locales. `attribute_part` is "first" or "last"."""
    package = import_module("faker.providers.person")
    names: set[str] = set()
    for locale in iter_modules(package.__path__):
        provider = import_module(f"{package.__name__}.{locale.name}").Provider
        for attribute, values in vars(provider).items():
            is_list = isinstance(values, tuple | list | dict)
            if is_list and attribute_part in attribute and "names" in attribute:
                names.update(value.casefold() for value in values if isinstance(value, str))
    return frozenset(names)


def split_name(text: str) -> list[str]:
    """The words of `text` without particles such as "van", or none if it has no name's shape."""
    words = _NAME_WORD.findall(text) if _NAME_SHAPE.fullmatch(text) else []
    return [word for word in words if word not in _PARTICLES]


def is_capitalised(words: list[str]) -> bool:
    """Whether there are `words` and none starts in lower case. Caseless scripts pass."""
    return bool(words) and not any(word[0].islower() for word in words)


def is_given_name(text: str) -> bool:
    """Whether `text` is a given name in any locale."""
    return text.casefold() in load_names("first")


def is_full_name(text: str) -> bool:
    """Whether `text` reads as a given name with a surname, in either order."""
    if _UNSPACED_NAME.fullmatch(text):
        return not load_names("last").isdisjoint([text[:1], text[:2]])
    words = split_name(text)
    if len(words) < 2:
        return False
    keys = [word.casefold() for word in words if len(word) > 2]
    given_names, surnames = load_names("first"), load_names("last")
    if is_capitalised(words):
        return any(key in given_names or key in surnames for key in keys)
    return len(keys) == len(words) == 2 and keys[0] in given_names and keys[1] in surnames
