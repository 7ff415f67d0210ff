"""Lookup of states, cantons and countries, for place names that do not refer to a town."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq

from geolect.geography.countries import get_country_index, get_country_names, lookup_country_code
from geolect.text.names import fold_name

DIVISION_NAMES_PATH = Path(__file__).with_name("division_names.parquet")

# Generic terms for a first-level division. "County" and "district" mostly denote a lower level.
_GENERIC_WORDS = """
    state province prefecture region governorate canton oblast krai kray voivodeship department
    estado provincia comunidad comunidade comunitat autonoma autonomous departamento regiao regione
    etat bundesland freistaat kanton provinz provincie provinsi województwo ili tỉnh sheng
    community principality principado metropolis okrug changwat автономный автономная округ
    область обл край республика вобласць облысы محافظة ولاية منطقة استان राज्य จังหวัด
"""
_GENERIC_WORD = "|".join(map(fold_name, _GENERIC_WORDS.split()))
_GENERIC_TERM = re.compile(
    rf"^(?:(?:{_GENERIC_WORD}) )+(?:(?:of|de|del|do|da|du|di|d) )?|(?: (?:{_GENERIC_WORD}))+$"
    r"|^จังหวัด|(?<=..)(?:(?:壮族|壯族|回族|维吾尔|維吾爾)?自治[区區]|[省県縣府都州])$"
    rf"|(?<=....)(?:{fold_name('특별자치도')}|{fold_name('도')})$"
)

Division = tuple[str, str | None]  # country; GeoNames' admin1, "" for all of it, None if unknown


def strip_generic_term(key: str) -> str:
    """Return the name key `key` without a generic term such as "province of" or 省."""
    return _GENERIC_TERM.sub("", key) or key


def has_generic_term(name: str) -> bool:
    """Return whether `name` starts or ends with a generic term for a division."""
    return strip_generic_term(key := fold_name(name)) != key


def find_divisions_by_name(name: str, country: str | None) -> list[Division]:
    """Return the first-level divisions and country called `name`, within `country` if given."""
    matches = _lookup_divisions(name)
    if len(name) > 3 and (code := lookup_country_code(name)):
        # "Wales" is an alias of GB but means the division, whereas "México" is a name of both.
        homonyms = _lookup_divisions(get_country_names().get(code, ""))
        if all(area in homonyms for area in matches if area[0] == code and area[1]):
            matches.append((code, ""))
    return [division for division in matches if country in (None, division[0])]


def is_area_name(name: str) -> bool:
    """Return whether any first-level division or country is called `name`."""
    return (key := fold_name(name)) in _load_division_index() or key in get_country_index()


def are_area_names(names: Iterable[str]) -> bool:
    """Return whether most of the distinct `names`, up to a comma, are divisions or countries."""
    keys = {fold_name(name.partition(",")[0][:100]) for name in names} - {""}
    return 2 * sum(bool(find_divisions_by_name(key, None)) for key in keys) > len(keys)


def find_states_by_label(label: str, country: str | None) -> list[Division]:
    """Return the first-level divisions whose name or code (such as TX) is `label`.

    If `country` is given, only its divisions are returned.
    """
    code_entries = _load_division_index().get(label.upper(), []) if label.isascii() else []
    matches = [*_lookup_divisions(label), *(division for division, _ in code_entries)]
    return [division for division in matches if country in (None, division[0])]


def _lookup_divisions(name: str) -> list[Division]:
    """Return the divisions called `name`, with or without a generic term.

    Within a country, "Moscow" prefers the division whose full name it is, and "Moscow Region" the
    one whose name has a generic term too.
    """
    key, index = fold_name(name), _load_division_index()
    is_stripped = key not in index
    entries = index.get(strip_generic_term(key) if is_stripped else key, [])
    preferred = [division for division, is_short in entries if is_short == is_stripped]
    countries = {country for country, _ in preferred}
    others = [division for division, _ in entries if division[0] not in countries]
    return list(dict.fromkeys(preferred + others))


@cache
def _load_division_index() -> dict[str, list[tuple[Division, bool]]]:
    """Return (division, is_short) pairs, keyed by lower-case name key and by upper-case code.

    `is_short` is true if the key is a name with its generic term removed.
    """
    index: dict[str, list[tuple[Division, bool]]] = {}
    columns = pq.ParquetFile(DIVISION_NAMES_PATH).read().to_pydict().values()
    for key, country, admin1, is_short in zip(*columns, strict=True):
        index.setdefault(key, []).append(((country, admin1), is_short))
    return index
