"""Derive the registered domain and the country from a URL."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract

# URL shorteners, whose country-code TLD does not indicate a country.
_URL_SHORTENERS = {"youtu.be", "redd.it", "instagr.am", "goo.gl", "dlvr.it", "ift.tt", "lnkd.in"}
_URL_SHORTENERS |= {"spoti.fi", "flic.kr", "pin.it", "is.gd", "linktr.ee", "discord.gg", "nyti.ms"}
_URL_SHORTENERS |= {"wapo.st", "reut.rs", "cnn.it", "bbc.in", "econ.st", "bloom.bg", "tcrn.ch"}
# .co is used worldwide, but these suffixes are specific to Colombia.
_COLOMBIAN_SUFFIXES = (".com.co", ".gov.co", ".edu.co", ".org.co", ".net.co", ".mil.co", ".nom.co")


@cache
def _get_domain_extractor() -> "TLDExtract":
    from tldextract import TLDExtract  # deferred: it imports requests

    return TLDExtract(cache_dir=None, suffix_list_urls=())  # the bundled list; no download


@lru_cache(maxsize=50_000)
def extract_site(url: str) -> str | None:
    """Return the registered domain of `url`, such as example.co.uk, lower-cased and IDNA-decoded."""
    site = _get_domain_extractor()(url).top_domain_under_public_suffix.lower()
    if "xn--" in site:
        with suppress(UnicodeError):
            site = site.encode("idna").decode("idna")
    return site or None


def infer_url_country(url: str, country_by_domain: Mapping[str, str]) -> str | None:
    """Return the country code for the top-level domain of `url`, or None if there is none."""
    site = extract_site(url) or ""
    if (
        ".co" in url.lower()
        and f".{_get_domain_extractor()(url).suffix.lower()}" in _COLOMBIAN_SUFFIXES
    ):
        return "CO"
    return None if site in _URL_SHORTENERS else country_by_domain.get(site.rpartition(".")[2])
