"""Validate the quoting of delimited text, and convert it to that of RFC 4180."""

import re
from typing import TextIO

from geolect.errors import InputError
from geolect.readers.streams import MAX_ROW_CHARACTERS, read_lines

_ESCAPED_QUOTE = r'\\"(?![\t\n])'  # as R and Spark write it; a field may also end in a backslash


def is_all_text_quoted(head_lines: list[str]) -> bool:
    """Return whether every text field is quoted, as R does."""
    if not head_lines[0].startswith('"'):
        return False
    text = "".join(head_lines).replace('\\"', "")
    return not re.search(r"[^\W\d]{2}", re.sub(r'"[^"]*("|\Z)|NaN|NA|Inf|TRUE|FALSE', "", text))


def normalise_quotes(
    text: str, stream: TextIO, separator: str, column_count: int, header: str, line_offset: int
) -> tuple[str, bool]:
    """Return complete rows with RFC 4180 quoting, and whether quotes delimit fields.

    The flag is False if quotes are literal text, as in many TSV corpora. More lines are read from
    `stream` if `text` ends inside a quoted field.
    """
    if '"' not in text:
        return text, True
    field_character = f"[^{separator}\n]"
    space_pattern = " *" * (separator + " " in header)
    unquoted_pattern = f'[^"{separator}\n]++|[^"]' if space_pattern else '[^"]++'
    stray_quote_pattern = "" if separator == "\t" else f'|(?<={field_character})"'

    def are_complete_rows(lines: str) -> bool:
        return all(
            row.count(separator) == column_count - 1 for row in lines.split("\n") if row.strip()
        )

    for content_pattern in ('[^"]*+(?:""[^"]*+)*+', f'(?:{_ESCAPED_QUOTE}|[^"\\\\]++|\\\\|"")*+'):
        open_field_pattern, end = f'{space_pattern}"{content_pattern}', 0
        quoted_field_pattern = f'(?<!{field_character}){open_field_pattern}"(?!{field_character})'
        valid_prefix_regex = re.compile(
            f"(?:{quoted_field_pattern}|{unquoted_pattern}{stray_quote_pattern})*+"
        )
        while (end := valid_prefix_regex.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            is_open = len(text) - end < MAX_ROW_CHARACTERS and re.fullmatch(
                open_field_pattern, text[end:]
            )
            if not is_open or not (next_text := read_lines(stream, len(text) - end)):
                break
            text += next_text
        else:
            # Two stray quotes can match as one quoted field that spans several complete rows.
            fields = (
                re.finditer(quoted_field_pattern, text)
                if separator == "\t" and column_count > 1
                else ()
            )
            for field_start, field_end in (field.span() for field in fields if "\n" in field[0]):
                if are_complete_rows(
                    text[text.rfind("\n", 0, field_start) + 1 : text.find("\n", field_end)]
                ):
                    return text, False
            text = (
                re.sub(quoted_field_pattern, lambda field: field[0].lstrip(), text)
                if space_pattern
                else text
            )
            return re.sub(_ESCAPED_QUOTE, '""', text) if "\\" in content_pattern else text, True
    is_all_quoted = re.fullmatch(f'("[^"]*"[{separator}])+"[^"]*"\n', header)
    if not is_all_quoted and (separator == "\t" or are_complete_rows(text)):
        return text, False
    line_number = line_offset + text.count("\n", 0, end) + 1
    raise InputError(
        f"the quoted field that starts on line {line_number:,} is not closed properly, "
        "or has text after its "
        'end. Put the whole field in quotes, and write each quote inside it twice ("").'
    )
