"""Language codes and names."""

from functools import cache

import pycountry

_NO_LANGUAGE_LABELS = {"", "und", "unknown", "na", "n/a", "null", "none", "nan"}
_NO_LANGUAGE_LABELS |= {
    "zxx",
    "art",
    "qam",
    "qct",
    "qht",
    "qme",
    "qst",
}  # tweets of only links, tags or emoji
# ISO's codes for no language, and Twitter's for posts of only media, mentions, tags or emoji.
_NO_LANGUAGE_LABELS |= {"zxx", "mis", "mul", "art", "qam", "qct", "qht", "qme", "qst"}
# Deprecated codes that Twitter still uses, and some endonyms.
_LANGUAGE_ALIASES = {"in": "id", "iw": "he", "deutsch": "de", "français": "fr", "español": "es"}
_LANGUAGE_ALIASES |= {"português": "pt", "italiano": "it", "nederlands": "nl", "русский": "ru"}
# Maps the identifier's labels for varieties to their standard language.
STANDARD_LANGUAGES = {
    variety: standard
    for standard, varieties in {
        "ar": "arz",
        "de": "bar gsw nds pfl",
        "it": "eml lmo nap pms scn vec",
        "nl": "li vls",
        "no": "nn",
        "sh": "bs hr sr",
    }.items()
    for variety in varieties.split()
}


@cache
def normalise_language_code(label: str) -> str | None:
    """Return the shortest ISO 639 code for a label such as 'DE', 'de-CH', 'deu' or 'German'.

    Unrecognised labels are lower-cased. Labels for no language give None.
    """
    label = label.strip().lower()
    if label in _NO_LANGUAGE_LABELS:
        return None
    code = label.replace("_", "-").split("-")[0]
    code = _LANGUAGE_ALIASES.get(code, code)
    for query in ({"alpha_2": code}, {"alpha_3": code}, {"bibliographic": code}, {"name": label}):
        if language := pycountry.languages.get(**query):
            iso_code = str(getattr(language, "alpha_2", language.alpha_3))
            # platforms and the identifier call Bokmål `no`
            return "no" if iso_code == "nb" else iso_code
    return label


def get_language_name(code: str) -> str:
    """Return the English name of a language, or `code` if ISO 639 has none."""
    language = pycountry.languages.get(alpha_2=code) or pycountry.languages.get(alpha_3=code)
    return str(language.name) if language else code
