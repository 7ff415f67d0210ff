"""Masking of transcribers' and editors' annotations before tokenisation.

The masked buffer has the offsets of the original. An annotation becomes spaces, and a bracket
inside a word becomes `HIDDEN_BYTE`, which continues the word but is no part of its form.
docs/text.md states the rules.
"""

import numpy as np

from geolect.runtime.jit import compile_kernel
from geolect.text.bracket_content import (
    EVENT,
    NOTE,
    SPEECH,
    Content,
    describe_content,
    is_missing_text_note,
)
from geolect.text.buffers import decode_code_point
from geolect.text.characters import DIGIT, HIDDEN_BYTE, LETTER, MARK, MODIFIER, SIGN

_SPEECH, _OVERLAP, _ANNOTATION, _WORD_PART = range(4)

_MAX_BRACKET_BYTES = 400
_MAX_PARENTHESIS_BYTES = 48  # single parentheses around more are prose
_MAX_NOTE_BYTES = 48  # of a text that is one of MISSING_TEXT_NOTES
_MAX_LABEL_WORDS = 4
_MAX_COMMENT_WORDS = 12
_MAX_EMOTICON_LETTERS = 8
_MAX_AFFIX_LETTERS, _MAX_INFIX_LETTERS = 3, 8
_CONTEXT_BYTES = 200  # on each side of a bracket, within its line
_BLOCK_BYTES = 64


@compile_kernel
def _is_trigger(byte: int, next_byte: int) -> bool:
    """Return whether `byte` and `next_byte` may start a bracket or xxx."""
    is_bracket = (byte == ord("(")) | (byte == ord("<")) | (byte | 32 == ord("{"))
    is_double_x = (byte | 32 == ord("x")) & (next_byte == byte)
    is_full_width = (byte == 0xEF) & (next_byte == 0xBC)
    return is_bracket | is_double_x | is_full_width | (byte == ord("]"))


@compile_kernel
def _find_trigger(utf8_bytes: np.ndarray, position: int) -> int:
    """Return the first trigger from `position` on, or the last position of `utf8_bytes`."""
    while position + _BLOCK_BYTES < len(utf8_bytes):
        has_trigger, start = False, np.uint64(position)
        for index in range(_BLOCK_BYTES):  # branchless, with unsigned indices, so it is vectorised
            offset = start + np.uint64(index)
            has_trigger |= _is_trigger(utf8_bytes[offset], utf8_bytes[offset + np.uint64(1)])
        if has_trigger:
            break
        position += _BLOCK_BYTES
    while position + 1 < len(utf8_bytes) and not _is_trigger(
        utf8_bytes[position], utf8_bytes[position + 1]
    ):
        position += 1
    return position


@compile_kernel
def _get_character(text: np.ndarray, position: int) -> int:
    """Return the code point that includes byte `position`, or a line break outside `text`."""
    if not 0 <= position < len(text):
        return ord("\n")
    while text[position] & 0xC0 == 0x80:
        position -= 1
    return int(decode_code_point(text, position)[0])


@compile_kernel
def _is_in_word(text: np.ndarray, position: int, classes: np.ndarray) -> bool:
    character = _get_character(text, position)
    character_class = classes[character]
    is_diacritic = MARK <= character_class <= MODIFIER
    return bool(character_class == LETTER or is_diacritic or character == HIDDEN_BYTE)


@compile_kernel
def _find_closing_bracket(text: np.ndarray, start: int, classes: np.ndarray) -> int:
    """Return the position of the bracket that closes the one at `start` in its line, or -1."""
    opening, position = decode_code_point(text, start)
    is_parenthesis = opening == ord("(") or opening == ord("（")
    closing = opening + (1 if is_parenthesis else 2)
    is_single = is_parenthesis and _get_character(text, position) != opening
    end = min(len(text), start + (_MAX_PARENTHESIS_BYTES if is_single else _MAX_BRACKET_BYTES))
    depth = 1
    while position < end and text[position] != ord("\n") and classes[closing] == SIGN:
        character, next_position = decode_code_point(text, position)
        depth += (character == opening) - (character == closing)
        if depth == 0:
            return int(position)
        position = next_position
    return -1


@compile_kernel
def _is_pause(text: np.ndarray, start: int, end: int) -> bool:
    """Return whether the span is like . or -- or ? or 1.5 or 1.5s. An integer is not."""
    has_sign = False
    for position in range(start, end):
        if ord(",") <= text[position] <= ord(".") or text[position] == ord("?"):
            has_sign = True
        elif not (
            ord("0") <= text[position] <= ord("9")
            or text[position] == ord(" ")
            or (text[position] == ord("s") and position + 1 == end and has_sign)
        ):
            return False
    return has_sign and end - start <= 7


@compile_kernel
def _is_link_target(text: np.ndarray, start: int) -> bool:
    """Return whether `start` begins the parenthesised target of a Markdown link."""
    if _get_character(text, start) != ord("("):
        return False
    for position in range(start + 1, min(len(text), start + _MAX_BRACKET_BYTES) - 1):
        if text[position] == ord(")") or text[position] <= ord(" "):
            break
        is_suffix = text[position] == ord(".") and text[position + 1] >= ord("a")
        if is_suffix or text[position] == ord("/") or text[position] == ord("#"):
            return True
    return False


@compile_kernel
def _inspect_line(text: np.ndarray, start: int, end: int, classes: np.ndarray) -> tuple[bool, bool]:
    """Return two features of the line around the span `start:end`.

    They are whether it has marks of conversation analysis, and letters outside square brackets.
    """
    position = start
    while position > max(0, start - _CONTEXT_BYTES) and text[position - 1] != ord("\n"):
        position -= 1
    has_marks, has_letters, is_inside, previous = False, False, False, 0
    while position < min(len(text), end + _CONTEXT_BYTES) and text[position] != ord("\n"):
        character = _get_character(text, position)
        if text[position] & 0xC0 != 0x80:
            is_inside = character == ord("[") or (is_inside and character != ord("]"))
            has_letters |= not is_inside and classes[character] == LETTER
            if previous == ord("("):
                has_marks |= character == ord("(")
                has_marks |= character == ord(".") and _get_character(text, position + 1) == ord(
                    ")"
                )
                has_marks |= classes[character] == DIGIT and (
                    _get_character(text, position + 1) == ord(".")
                )
            has_marks |= previous == ord("°") and classes[character] == LETTER and character > 96
            has_marks |= character == ord("↑") or character == ord("↓")
            has_marks |= previous == ord(":") and character == ord(":")
            has_marks |= previous == ord("=") and character == ord("[")
            has_marks |= previous == ord("]") and character == ord("=")
            previous = character
        position += 1
    return has_marks, has_letters


@compile_kernel
def _classify_parentheses(text: np.ndarray, start: int, end: int, content: Content) -> int:
    """Classify the content `start:end` of parentheses that are no part of a word."""
    if end - start >= 2 and text[start] == ord("(") and text[end - 1] == ord(")"):
        for position in range(start + 1, end - 1):
            if text[position] == ord("("):
                break
            if text[position] == ord(")"):  # two pairs, as in ((a) or (b))
                return _SPEECH
        is_guess = text[start + 1] == ord(" ") and not content.any_flags & (EVENT | NOTE)
        return _SPEECH if is_guess else _ANNOTATION
    is_event = (
        (content.first_flags | content.last_flags) & EVENT > 0
        and content.word_count <= _MAX_LABEL_WORDS
        and not content.any_flags & SPEECH
    )
    return _ANNOTATION if is_event or _is_pause(text, start, end) else _SPEECH


@compile_kernel
def _classify_square_brackets(
    text: np.ndarray, start: int, end: int, content: Content, classes: np.ndarray
) -> int:
    """Classify the content `start:end` of square brackets that no word list marks as a note."""
    if not content.letter_count or 0 < content.unspaced_count <= _MAX_EMOTICON_LETTERS:
        return _ANNOTATION
    has_marks, has_letters = _inspect_line(text, start - 1, end + 1, classes)
    is_padded = text[start] == ord(" ") or text[end - 1] == ord(" ")
    if has_marks or is_padded or content.any_flags & SPEECH:
        return _OVERLAP
    if _is_in_word(text, start - 2, classes):  # a gloss or the pronunciation of that word
        return _ANNOTATION
    is_long = content.word_count > _MAX_COMMENT_WORDS or content.unspaced_count > 0
    return _SPEECH if content.has_ipa or is_long or not has_letters else _ANNOTATION


@compile_kernel
def _classify_brackets(
    text: np.ndarray,
    opening_position: int,
    end: int,
    classes: np.ndarray,
    lowercase_map: np.ndarray,
    word_table: np.ndarray,
) -> int:
    """Classify the brackets at `opening_position` and `end`."""
    opening, start = decode_code_point(text, opening_position)
    after = end + start - opening_position
    previous, first = _get_character(text, opening_position - 1), _get_character(text, start)
    if opening == ord("[") and _is_link_target(text, after):
        return _SPEECH
    content = describe_content(text, start, end, classes, word_table)
    follows_letter = _is_in_word(text, opening_position - 1, classes)
    precedes_letter = _is_in_word(text, after, classes)
    is_infix = follows_letter and precedes_letter
    if (follows_letter or precedes_letter) and content.is_word_part and start < end:
        max_letter_count = _MAX_INFIX_LETTERS if is_infix else _MAX_AFFIX_LETTERS
        is_listed = content.letter_count > 2 and content.any_flags & (EVENT | NOTE) > 0
        starts_word = lowercase_map[first] != first and lowercase_map[previous] == previous
        is_short = content.letter_count <= max_letter_count * max(content.word_count, 1)
        if is_short and not is_listed and not (follows_letter and starts_word):
            return _WORD_PART
    if content.word_count > 1 and is_missing_text_note(text, start, end, classes, word_table):
        return _ANNOTATION
    if opening == ord("(") or opening == ord("（"):
        is_gloss = previous == ord("]") and content.is_word_part and content.word_count == 1
        if is_gloss and not content.any_flags & SPEECH:
            return _ANNOTATION
        return int(_classify_parentheses(text, start, end, content))
    has_speech_word = content.any_flags & SPEECH > 0
    if (content.any_flags if not has_speech_word else content.first_flags) & (EVENT | NOTE):
        return _ANNOTATION
    if opening == ord("["):
        return int(_classify_square_brackets(text, start, end, content, classes))
    is_quotation = first == opening or (
        previous == opening and _get_character(text, after) == text[end]
    )
    is_label = (
        0 < content.word_count <= (1 if has_speech_word or is_infix else _MAX_LABEL_WORDS)
        and content.unspaced_count <= _MAX_EMOTICON_LETTERS
        and classes[first] != DIGIT
        and first != ord(" ")
        and text[end - 1] != ord(" ")
    )
    return _ANNOTATION if is_label and not is_quotation else _SPEECH


@compile_kernel
def _fill(masked_text: np.ndarray, start: int, end: int, byte: int) -> None:
    for position in range(start, end):
        masked_text[position] = byte


@compile_kernel
def _mask_at(
    text: np.ndarray,
    masked_text: np.ndarray,
    start: int,
    classes: np.ndarray,
    lowercase_map: np.ndarray,
    word_table: np.ndarray,
) -> int:
    """Mask what the trigger at `start` begins, and return the position at which to continue."""
    opening, position = decode_code_point(text, start)
    if opening | 32 == ord("x"):
        while position < len(text) and text[position] == opening:
            position += 1
        is_part = _is_in_word(text, start - 1, classes) or _is_in_word(text, position, classes)
        is_address = _get_character(text, start - 1) in (ord("@"), ord("/"), ord("."), ord("_"))
        if position - start >= 3 and not is_part and not is_address:
            _fill(masked_text, start, position, ord(" "))
        return int(position)
    if classes[opening] != SIGN or (opening > 127 and opening != ord("（")):
        return int(position)
    end = -1 if opening == ord("]") else _find_closing_bracket(text, start, classes)
    kind = _OVERLAP
    if end >= 0:
        kind = _classify_brackets(text, start, end, classes, lowercase_map, word_table)
    after = end + position - start
    if kind == _ANNOTATION:
        _fill(masked_text, start, after, ord(" "))
        return int(after)
    if kind == _WORD_PART:
        _fill(masked_text, start, position, HIDDEN_BYTE)
        while position < end and text[position] != ord("/"):  # only the first of several readings
            if text[position] == ord("?") or text[position] == ord("-"):
                masked_text[position] = HIDDEN_BYTE
            position += 1
        _fill(masked_text, position, after, HIDDEN_BYTE)
        return int(after)
    if (
        kind == _OVERLAP
        and (opening == ord("[") or opening == ord("]"))
        and _is_in_word(text, start - 1, classes)
        and _is_in_word(text, position, classes)
    ):
        masked_text[start] = HIDDEN_BYTE  # an overlap starts or ends inside a word
    return int(position)


@compile_kernel
def mask_annotations(
    utf8_bytes: np.ndarray,
    offsets: np.ndarray,
    classes: np.ndarray,
    lowercase_map: np.ndarray,
    word_table: np.ndarray,
) -> np.ndarray:
    """Return a copy of `utf8_bytes` in which the annotations of each text are masked."""
    masked_bytes = np.empty(len(utf8_bytes), np.uint8)
    for index in range(len(utf8_bytes)):  # faster than Numba's copy()
        masked_bytes[index] = utf8_bytes[index]
    trigger = _find_trigger(utf8_bytes, 0)
    for text in range(len(offsets) - 1):
        start, end = offsets[text], offsets[text + 1]
        while trigger < end and trigger + 1 < len(utf8_bytes):
            position = _mask_at(
                utf8_bytes[start:end],
                masked_bytes[start:end],
                trigger - start,
                classes,
                lowercase_map,
                word_table,
            )
            trigger = _find_trigger(utf8_bytes, start + position)
        if end - start <= _MAX_NOTE_BYTES and is_missing_text_note(
            utf8_bytes, start, end, classes, word_table
        ):
            _fill(masked_bytes, start, end, ord(" "))
    return masked_bytes
