"""Remove HTML tags, entities and escape sequences from exported text."""

import html
import html.entities
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geolect.text.buffers import get_utf8_buffers

# Match only standard HTML tags: transcribers write <laughs>, and linguists write graphemes as <a>.
_BLOCK_TAGS = "p|br|div|li|ul|ol|blockquote|pre|h[1-6]|hr|tr|td|th|table|tbody|html|head|body|title"
_INLINE_TAGS = (
    "a|span|b|i|u|s|em|strong|code|del|sub|sup|small|font|img|abbr|cite|mark|meta|link|wbr"
)
_ATTRIBUTES_PATTERN = r"(?:\s+[\w:-]+\s*=[^<>]*+)?\s*/?>"
_HTML_REGEX = re.compile(
    rf"</(?:{_BLOCK_TAGS}|{_INLINE_TAGS})>|<(?:br|p|img(?=\s)){_ATTRIBUTES_PATTERN}", re.IGNORECASE
)
_HIDDEN_CONTENT_REGEX = re.compile(
    r"<(script|style)\b[^<]*+(?:<(?!/?\1)[^<]*+)*+</\1>|<![^<>]*+>", re.IGNORECASE
)
_BLOCK_BREAK_REGEX = re.compile(
    rf"(?:</?(?:{_BLOCK_TAGS}){_ATTRIBUTES_PATTERN}\s*)+", re.IGNORECASE
)
_TAG_REGEX = re.compile(rf"</?[a-z][a-z0-9]*{_ATTRIBUTES_PATTERN}", re.IGNORECASE)
_ENTITY_REGEX = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_ESCAPED_NEWLINE_REGEX = re.compile(r"(?:\\r)?\\n")
_WINDOWS_PATH_REGEX = re.compile(r"\b[A-Z]:\\(?!n(?:\\n|[A-Z]))")


def strip_markup(texts: pa.Array, *, has_escapes: bool = True) -> pa.Array:
    """Return `texts` without markup. Set `has_escapes` to False if a backslash is a letter."""
    text_bytes, offsets = get_utf8_buffers(texts)
    marker_offsets = np.flatnonzero(
        (text_bytes == ord("&")) | (text_bytes == ord("<")) | (text_bytes == ord("\\"))
    )
    has_marker = np.diff(np.searchsorted(marker_offsets, offsets)) > 0
    if not has_marker.any():
        return texts
    stripped_texts = [
        _strip_text_markup(text, has_escapes) for text in texts.filter(has_marker).to_pylist()
    ]
    return pc.replace_with_mask(texts, has_marker, pa.array(stripped_texts, pa.string()))


def _strip_text_markup(text: str, has_escapes: bool) -> str:
    if has_escapes and "\\n" in text and "\n" not in text and not _WINDOWS_PATH_REGEX.search(text):
        text = _ESCAPED_NEWLINE_REGEX.sub("\n", text)
    if _HTML_REGEX.search(text):
        text = _TAG_REGEX.sub("", _BLOCK_BREAK_REGEX.sub("\n", _HIDDEN_CONTENT_REGEX.sub("", text)))
    return _ENTITY_REGEX.sub(_decode_entity, text).strip()


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    is_known = name.startswith("#") or f"{name};" in html.entities.html5
    return html.unescape(f"&{name};") if is_known else entity[0].replace("&amp;", "&")
