"""The tokeniser's Numba kernels, which operate on the output of `get_utf8_buffers`."""

import numpy as np

from geolect.runtime.jit import compile_kernel
from geolect.text.buffers import decode_code_point
from geolect.text.characters import (
    DIGIT,
    HIDDEN_BYTE,
    IDEOGRAPH,
    INVISIBLE,
    JOINER,
    LETTER,
    MARK,
    MODIFIER,
    SIGN,
    SPACE,
    UNSPACED,
)

WORD, NUMBER, LINK, SYMBOL, UNSEGMENTED = range(5)  # `segmentation` replaces the last by words

_URL_PREFIXES = tuple(
    np.frombuffer(start, np.uint8) for start in (b"http://", b"https://", b"www.")
)
_VOWELS = np.array([ord(vowel) for vowel in "aeiouyäöüåæøœɑɐɒəɛɜɪɔʊʏAEIOU"])
_IPA_WINDOW_BYTES = 40  # on each side of a dot


@compile_kernel
def _find_url_end(utf8_bytes: np.ndarray, position: int, end: int, classes: np.ndarray) -> int:
    """Return the end of the URL that starts at `position`, or `position` if there is none."""
    for prefix in _URL_PREFIXES:
        matched_length = 0
        while (
            matched_length < len(prefix)
            and position + matched_length < end
            and (utf8_bytes[position + matched_length] | 32) == prefix[matched_length]
        ):
            matched_length += 1
        if matched_length == len(prefix):
            allows_unspaced = False
            while position < end:
                character, next_position = decode_code_point(utf8_bytes, position)
                # Text without spaces may follow a URL directly, or be a component of its path.
                is_unspaced = classes[character] == UNSPACED
                if classes[character] == SPACE or (is_unspaced and not allows_unspaced):
                    break
                allows_unspaced = is_unspaced or character in (ord("/"), ord("="), ord("_"))
                position = next_position
            return position
    return position


@compile_kernel
def _find_handle_end(
    utf8_bytes: np.ndarray, position: int, end: int, classes: np.ndarray
) -> tuple[int, bool]:
    """Return the end of the user name or domain after an @, and whether it contains a dot."""
    token_end, has_dot, is_after_dot = position, False, False
    # Text without spaces may follow a Latin user name directly.
    allows_unspaced = (
        position < end and classes[decode_code_point(utf8_bytes, position)[0]] == UNSPACED
    )
    while position < end:
        character, position = decode_code_point(utf8_bytes, position)
        is_unspaced = allows_unspaced and classes[character] == UNSPACED
        if LETTER <= classes[character] <= MARK or character == ord("_") or is_unspaced:
            token_end, has_dot = position, is_after_dot
        elif position - token_end == 1 and (character == ord(".") or character == ord("-")):
            is_after_dot = is_after_dot or character == ord(".")
        else:
            break
    return token_end, has_dot


@compile_kernel
def _find_entity_end(utf8_bytes: np.ndarray, position: int, end: int, classes: np.ndarray) -> int:
    """Return the end of an HTML entity such as &amp;, or `position` if there is none.

    `position` is the byte after the ampersand.
    """
    for index in range(position, min(position + 8, end)):
        if utf8_bytes[index] == ord(";") and index - position >= 2:
            return index + 1
        if utf8_bytes[index] != ord("#") and not (
            utf8_bytes[index] < 128 and LETTER <= classes[utf8_bytes[index]] <= DIGIT
        ):
            break
    return position


@compile_kernel
def _has_ipa(utf8_bytes: np.ndarray, start: int, dot: int, end: int) -> bool:
    """Return whether the word around `dot` has a character in U+0240–U+02FF, except ʻ and ʼ."""
    for position in range(max(start, dot - _IPA_WINDOW_BYTES), min(end, dot + _IPA_WINDOW_BYTES)):
        if utf8_bytes[position] <= ord(" "):
            break
        if 0xC9 <= utf8_bytes[position] <= 0xCB and not (
            utf8_bytes[position] == 0xCA and 0xBB <= utf8_bytes[position + 1] <= 0xBC
        ):
            return True
    return False


@compile_kernel
def _find_token_end(
    utf8_bytes: np.ndarray, position: int, end: int, classes: np.ndarray
) -> tuple[int, bool]:
    """Return the end of the word or number at `position`, and whether it contains a letter."""
    start, token_end, has_letter, character = position, position, False, 0
    while position < end:
        previous_character = character
        character, position = decode_code_point(utf8_bytes, position)
        character_class = classes[character]
        if LETTER <= character_class <= MODIFIER:
            is_letter = character_class == LETTER and (
                character != ord("∫") or position - start > 3
            )
            token_end, has_letter = position, has_letter or is_letter
        elif character_class == INVISIBLE:
            token_end = position if character == HIDDEN_BYTE else token_end
        else:
            next_character = (
                decode_code_point(utf8_bytes, position)[0] if position < end else ord(" ")
            )
            if not has_letter:
                is_separator = (
                    character == ord(".") or character == ord(",") or character == ord(":")
                )
                is_inside = is_separator and classes[next_character] == DIGIT
            elif classes[next_character] != LETTER:
                is_inside = False
            elif character == ord(":"):  # a long vowel, as in gu:t
                is_inside = (
                    np.any(np.equal(_VOWELS, previous_character))
                    and not ord("A") <= next_character <= ord("Z")
                    and _find_url_end(utf8_bytes, position, end, classes) == position
                )
            else:
                is_inside = character_class == JOINER or (
                    character == ord(".") and _has_ipa(utf8_bytes, start, position, end)
                )
            if not is_inside:
                break
    return token_end, has_letter


@compile_kernel
def _find_run_end(utf8_bytes: np.ndarray, position: int, end: int, classes: np.ndarray) -> int:
    """Return the end of the letters and marks of unspaced scripts that start at `position`."""
    run_end = position
    while position < end:
        character, position = decode_code_point(utf8_bytes, position)
        if classes[character] == UNSPACED or classes[character] == MARK:
            run_end = position
        elif classes[character] != INVISIBLE:
            break
    return run_end


@compile_kernel
def scan_tokens(
    utf8_bytes: np.ndarray, offsets: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Return each token's start, end and type, and the token bounds between texts."""
    starts, ends = np.empty(len(utf8_bytes), np.int32), np.empty(len(utf8_bytes), np.int32)
    token_types, bounds = np.empty(len(utf8_bytes), np.uint8), np.zeros(len(offsets), np.int64)
    token_count = 0
    for text in range(len(offsets) - 1):
        position, end = offsets[text], offsets[text + 1]
        while position < end:
            # Fast path: most tokens are only letters followed by a space.
            start = position
            while position < end:
                if ord("a") <= utf8_bytes[np.uint64(position)] | 32 <= ord("z"):
                    position += 1
                elif (
                    0xC3 <= utf8_bytes[position] < 0xE0
                    and classes[
                        (np.int64(utf8_bytes[position]) & 31) << 6 | utf8_bytes[position + 1] & 63
                    ]
                    == LETTER
                ):
                    position += 2  # a two-byte letter, such as ä or ж
                else:
                    break
            if position < end and utf8_bytes[np.uint64(position)] == ord(" "):
                if position > start:
                    index = np.uint64(token_count)
                    starts[index], ends[index], token_types[index] = start, position, WORD
                    token_count += 1
                position += 1
                continue
            # Or by the text's end, or by punctuation that cannot continue a word or start a link.
            next_byte = int(utf8_bytes[np.uint64(position)]) if position < end else ord("\n")
            is_boundary = next_byte in (ord("\n"), ord(","), ord("!"), ord("?"), ord("-")) or (
                next_byte == ord(".")
                and position - start != 3  # as in www.
                and (position + 1 == end or utf8_bytes[position + 1] == ord(" "))
            )
            if position > start and is_boundary and not LETTER <= classes[next_byte] <= MODIFIER:
                index = np.uint64(token_count)
                starts[index], ends[index], token_types[index] = start, position, WORD
                token_count += 1
                continue
            character, position = decode_code_point(utf8_bytes, start)
            first_class, token_type = classes[character], SYMBOL
            if first_class == LETTER or first_class == DIGIT:  # noqa: SIM109 (a tuple is slow in Numba)
                position, token_type = start, LINK
                if character | 32 == ord("h") or character | 32 == ord("w"):
                    position = _find_url_end(utf8_bytes, start, end, classes)
                elif (
                    (character == ord("u") or character == ord("r"))
                    and start + 3 < end
                    and utf8_bytes[start + 1] == ord("/")
                ):
                    # A Reddit user name or subreddit.
                    handle_end = _find_handle_end(utf8_bytes, start + 2, end, classes)[0]
                    position = handle_end if handle_end > start + 3 else start
                if position == start:
                    position, has_letter = _find_token_end(utf8_bytes, start, end, classes)
                    token_type = WORD if has_letter else NUMBER
            elif first_class == UNSPACED:
                position, token_type = _find_run_end(utf8_bytes, start, end, classes), UNSEGMENTED
            elif first_class == INVISIBLE and character == HIDDEN_BYTE:
                word_end, has_letter = _find_token_end(utf8_bytes, start, end, classes)
                if not has_letter:
                    position = word_end
                    continue
                position, token_type = word_end, WORD
            elif first_class == IDEOGRAPH:
                token_type = WORD
            elif character == ord("&"):
                position = _find_entity_end(utf8_bytes, position, end, classes)
            elif character == ord("@"):
                handle_end, has_dot = _find_handle_end(utf8_bytes, position, end, classes)
                is_adjacent = token_count > bounds[text] and ends[token_count - 1] == start
                if handle_end > position and (
                    has_dot or not is_adjacent or token_types[token_count - 1] >= SYMBOL
                ):
                    position, token_type = handle_end, LINK
                    while (
                        has_dot
                        and token_count > bounds[text]
                        and ends[token_count - 1] == start
                        and token_types[token_count - 1] != UNSEGMENTED
                    ):
                        token_count -= 1  # the previous token is part of an e-mail address
                        start = starts[token_count]
            elif first_class == SIGN or (MODIFIER <= first_class <= JOINER and character != 0x200C):
                while position < end:
                    next_character, next_position = decode_code_point(utf8_bytes, position)
                    if next_character != character:
                        break
                    position = next_position
            else:
                continue
            starts[token_count], ends[token_count], token_types[token_count] = (
                start,
                position,
                token_type,
            )
            token_count += 1
        bounds[text + 1] = token_count
    return (
        starts[:token_count].copy(),
        ends[:token_count].copy(),
        token_types[:token_count].copy(),
        bounds,
    )


@compile_kernel
def join_forms(
    utf8_bytes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    mask: np.ndarray,
    bounds: np.ndarray,
    classes: np.ndarray,
    lowercase_map: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Join the normalised forms of the tokens in `mask` by spaces, per range of `bounds`.

    Return the UTF-8 bytes and the offsets of the resulting strings.
    """
    output, offsets = np.empty(2 * len(utf8_bytes), np.uint8), np.zeros(len(bounds), np.int64)
    size = 0
    for group in range(len(bounds) - 1):
        group_start = size
        for token in range(np.uint64(bounds[group]), np.uint64(bounds[group + 1])):
            if not mask[token]:
                continue
            if size > group_start:
                output[np.uint64(size)] = ord(" ")
                size += 1
            position, end, token_start = np.int64(starts[token]), ends[token], size
            # Fast path for ASCII. Unsigned indices spare Numba's check for negative ones.
            while position < end and utf8_bytes[np.uint64(position)] < HIDDEN_BYTE:
                output[np.uint64(size)] = lowercase_map[utf8_bytes[np.uint64(position)]]
                position += 1
                size += 1
            while position < end:
                character, position = decode_code_point(utf8_bytes, position)
                if character >= HIDDEN_BYTE and classes[character] == INVISIBLE:
                    continue
                is_final_sigma = (
                    character == ord("Σ")
                    and lowercase_map[character] != character
                    and position == end
                    and size > token_start
                )
                character = ord("ς") if is_final_sigma else np.int64(lowercase_map[character])
                if character < 0x80:
                    output[size] = character
                    size += 1
                    continue
                width = 2 if character < 0x800 else 3 if character < 0x10000 else 4
                for byte_index in range(width - 1, 0, -1):
                    output[size + byte_index] = 0x80 | (character & 0x3F)
                    character >>= 6
                output[size] = ((0xF00 >> width) & 0xFF) | character
                size += width
        offsets[group + 1] = size
    return output[:size].copy(), offsets
