"""Reading of the findings' figures, and the formatting that all areas share."""

import json
import re
from collections.abc import Callable, Iterable
from string import Formatter
from typing import Any, NamedTuple

import pycountry
from duckdb import DuckDBPyConnection

from geolect.study.migrations import select_findings

Figures = dict[str, Any]
# A template for `fill_template` or a function, by kind of finding, in the order of the summary.
Wordings = dict[str, str | Callable[[Figures], str | None]]


class Finding(NamedTuple):
    """A row of the model `<area>_findings`."""

    kind: str
    figures: Figures


def read_findings(connection: DuckDBPyConnection, area: str) -> list[Finding]:
    """Return the findings of `area`, which must be built."""
    rows = connection.sql(select_findings(connection, area)).fetchall()
    return [Finding(kind, json.loads(figures)) for kind, figures in rows]


def format_lines(wordings: Wordings, findings: Iterable[Finding]) -> list[str]:
    """Return a line per finding, in the order of `wordings`, and sorted within one kind."""
    lines = []
    for kind, figures in findings:
        if "stored_line" in figures:  # see study/migrations.py
            lines.append((figures["position"], figures["stored_line"]))
            continue
        wording = wordings[kind]
        if (
            line := fill_template(wording, figures)
            if isinstance(wording, str)
            else wording(figures)
        ):
            lines.append((list(wordings).index(kind), line))
    return [line for _, line in sorted(lines)]


def fill_template(template: str, figures: Figures, **values: Any) -> str | None:
    """Format `template` with `figures` and `values`, or return None if one of its fields is null.

    A list is joined with commas. The format spec `maxN` applies `shorten_text` with length N.
    """
    line, values = "", figures | values
    for literal, name, spec, _ in Formatter().parse(template):
        if (value := values[name] if name else "") is None:
            return None
        value, spec = ", ".join(map(str, value)) if isinstance(value, list) else value, spec or ""
        is_shortened = spec.startswith("max")
        line += literal + (
            shorten_text(value, int(spec[3:])) if is_shortened else format(value, spec)
        )
    return line


def shorten_text(text: str, max_length: int) -> str:
    """Truncate `text` at a space within `max_length` characters, and append an ellipsis."""
    return re.sub(r",? [^ ]*$", "", text[:max_length]) + " …" if text[max_length:] else text


def format_sentence(line: str) -> str:
    """Return `line` with a capital letter and a full stop."""
    return f"{line[0].upper()}{line[1:].rstrip('.')}."


def format_count(count: int, singular: str, plural: str = "") -> str:
    """Return `count` with the noun in the matching number."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def get_language_name(code: str) -> str:
    """Return the English name of the ISO 639 language `code`."""
    language = pycountry.languages.get(alpha_2=code) or pycountry.languages.get(alpha_3=code)
    return str(language.name) if language and code != "und" else f"the language “{code}”"
