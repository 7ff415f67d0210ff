"""Unicode character classes, lower-case mappings and NFC normalisation."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from geolect.runtime.jit import compile_kernel
from geolect.text.alphabet import Alphabet
from geolect.text.buffers import decode_code_point, get_utf8_buffers

SPACE, LETTER, DIGIT, MARK, MODIFIER, JOINER, INVISIBLE, IDEOGRAPH, SIGN, UNSPACED = range(10)
HIDDEN_BYTE = 0x7F  # replaces a bracket inside a word
# The letters of the scripts that are written without spaces and that ICU has dictionaries for.
UNSPACED_PATTERN = (
    r"(?V1)[[\p{Ideographic}\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    r"&&[\p{L}\p{Nl}]]"
)
_APOSTROPHES = "'’‘ʼ´`"
_CLASS_PATTERNS = {  # later patterns take precedence
    SIGN: r"[\p{P}\p{S}\p{No}]",
    # IPA's spacing diacritics and tone letters, and tone numbers in superscript or subscript.
    MODIFIER: r"[\u02b0-\u02ff\ua700-\ua721¹²³⁰⁴-⁼₀-₉]",
    LETTER: r"[\p{L}\p{Nl}∫]",  # transcribers type ∫ for the long s
    DIGIT: r"\p{Nd}",
    MARK: r"\p{M}",
    IDEOGRAPH: r"[\p{Ideographic}\p{Hiragana}]",
    INVISIBLE: r"[\p{Cf}\p{Variation_Selector}\u0640]",  # U+0640 only stretches Arabic words
    JOINER: f"[{_APOSTROPHES}·\u200c]",
    SPACE: "\u200b",
}
_CASED_END = 0x1F000  # no higher code point has a lower-case mapping


def normalise_texts(texts: pa.Array | Iterable[str | None]) -> pa.Array:
    """Convert `texts` to NFC, which the tokeniser expects. Nulls become empty strings."""
    texts = (texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())).fill_null("")
    may_change = _contains_any(*get_utf8_buffers(texts), _find_nfc_unstable_characters())
    if not may_change.any():
        return texts
    nfc_texts = [
        unicodedata.normalize("NFC", text) for text in texts.filter(may_change).to_pylist()
    ]
    return pc.replace_with_mask(texts, may_change, pa.array(nfc_texts, pa.string()))


def has_unspaced_letters(texts: pa.Array) -> np.ndarray:
    """Return whether each text has a letter of a script that is written without spaces."""
    return np.asarray(_contains_any(*get_utf8_buffers(texts), _find_unspaced_letters()))


@cache
def _find_unspaced_letters() -> np.ndarray:
    return _match_code_points(UNSPACED_PATTERN)


@cache
def _get_all_characters() -> str:
    return np.arange(0x110000, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")


def _match_code_points(pattern: str) -> np.ndarray:
    is_match = np.zeros(len(_get_all_characters()), bool)
    for match in regex.finditer(pattern + "+", _get_all_characters()):
        is_match[match.start() : match.end()] = True
    return is_match


@cache
def build_character_tables(alphabet: Alphabet) -> tuple[np.ndarray, np.ndarray]:
    """Return the character class and the lower-case mapping of every code point."""
    lowercase_map = np.arange(len(_get_all_characters()), dtype=np.uint32)
    classes = np.zeros(len(lowercase_map), np.uint8)
    for character_class, pattern in _CLASS_PATTERNS.items():
        classes[_match_code_points(pattern)] = character_class
    if alphabet.segments_words:
        classes[classes == IDEOGRAPH] = SIGN
        classes[_find_unspaced_letters()] = UNSPACED
    if not alphabet.keeps_annotations:
        classes[HIDDEN_BYTE] = INVISIBLE
    cased_characters = "" if alphabet.keeps_case else _get_all_characters()[:_CASED_END]
    for capital in regex.finditer(r"\p{Changes_When_Lowercased}", cased_characters):
        lowercase_map[capital.start()] = ord(capital[0].lower()[0])
    lowercase_map[[ord(apostrophe) for apostrophe in _APOSTROPHES]] = ord("'")
    lowercase_map[[ord("ſ"), ord("∫")]] = ord("s")
    for letter in "".join(alphabet.letters.split()):
        # A length mark or a syllable break cannot start a word.
        classes[ord(letter)] = MODIFIER if letter in ":." else LETTER
        lowercase_map[ord(letter)] = ord(letter)
    return classes, lowercase_map


@cache
def _find_nfc_unstable_characters() -> np.ndarray:
    """Return a mask of the code points that NFC may change or reorder. Most texts have none."""
    return _match_code_points(r"[\P{NFC_Quick_Check=Yes}\P{Canonical_Combining_Class=0}]")


@compile_kernel
def _contains_any(
    utf8_bytes: np.ndarray, offsets: np.ndarray, character_mask: np.ndarray
) -> np.ndarray:
    """Return whether each text has a character in `character_mask`.

    The mask must be false below U+0300.
    """
    has_match = np.zeros(len(offsets) - 1, np.bool_)
    for text in range(len(has_match)):
        text_bytes = utf8_bytes[offsets[text] : offsets[text + 1]]
        for position in range(len(text_bytes)):
            if (
                text_bytes[position] >= 0xCC
                and character_mask[decode_code_point(text_bytes, position)[0]]
            ):
                has_match[text] = True
                break
    return has_match
