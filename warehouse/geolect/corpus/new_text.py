"""Read input text for prediction, with the same preprocessing as a corpus file."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from geolect.corpus.markup import strip_markup
from geolect.corpus.platforms import normalise_posts
from geolect.corpus.roles import DEFAULT_HEADERS, extract_cells
from geolect.errors import InputError
from geolect.readers.layout import CONFIDENT_HEADER_SCORE, ColumnSpec, Layout
from geolect.readers.numbers import parse_degrees
from geolect.readers.registry import (
    PLAIN_TEXT,
    Trait,
    get_format,
    has_trait,
    list_suffixes,
    read_table,
)
from geolect.readers.streams import iter_lines
from geolect.readers.table import wrap_read_errors
from geolect.text.alphabet import DEFAULT_ALPHABET, Alphabet
from geolect.text.batches import iter_text_batches


def read_new_text(
    path: Path,
    *,
    columns: ColumnSpec | None,
    corpus_columns: ColumnSpec,
    encoding: str | None,
    alphabet: Alphabet = DEFAULT_ALPHABET,
) -> Iterator[pa.Table]:
    """Return the rows of `path` in batches with `text`, `problem` and optionally `language`.

    Without `columns`, the default headers and `corpus_columns` are tried. A .txt file without a
    header is then read as one text per line.
    """
    if path.is_dir():
        raise InputError(f"{path}: this is a directory. Give one file.")
    if not has_trait(path, Trait.NEW_TEXT) and path.exists():
        raise InputError(
            f"{path}: geolect reads files that end in {', '.join(list_suffixes(Trait.NEW_TEXT))}."
        )
    if columns:
        return _iter_post_batches(path, columns, encoding, alphabet)
    if get_format(path) is PLAIN_TEXT:
        with wrap_read_errors(path):
            head_lines = list(islice(iter_lines(path, encoding), 5))
        if not any(
            _build_layout({}, None).score_header(line.split("\t")) >= CONFIDENT_HEADER_SCORE
            for line in head_lines
        ):
            return _iter_line_batches(path, encoding)
    column_specs: list[ColumnSpec] = [corpus_columns, {}]
    # headers first
    for column_spec in sorted(column_specs, key=lambda column_spec: isinstance(column_spec, list)):
        with suppress(InputError):
            if all(
                map(
                    _has_numeric_coordinates,
                    islice(read_table(path, _build_layout(column_spec, encoding)), 2),
                )
            ):
                return _iter_post_batches(path, column_spec, encoding, alphabet)
    return _iter_post_batches(path, {}, encoding, alphabet)


def _iter_post_batches(
    path: Path, columns: ColumnSpec, encoding: str | None, alphabet: Alphabet
) -> Iterator[pa.Table]:
    """Yield batches with full text and without markup. Reposts are not rejected."""
    for rows in read_table(path, _build_layout(columns, encoding)):
        cells = extract_cells(rows)
        posts = normalise_posts(cells, [role for role in columns if role])
        text = strip_markup(posts["text"], has_escapes=alphabet.has_escapes)
        yield pa.table({"text": text, "language": posts["language"], "problem": cells["problem"]})


def _has_numeric_coordinates(rows: pa.Table) -> bool:
    """Return False if the coordinate columns are not numeric, which indicates a wrong layout."""
    if not {"latitude", "longitude"} <= set(rows.column_names):
        return True
    cells = pa.concat_arrays([*rows["latitude"].chunks, *rows["longitude"].chunks]).drop_null()
    return 4 * int(np.isnan(parse_degrees(cells)).sum()) <= len(cells)


def _build_layout(columns: ColumnSpec, encoding: str | None) -> Layout:
    return Layout(DEFAULT_HEADERS, ["text"], columns, encoding, keeps_empty_texts=True)


def _iter_line_batches(path: Path, encoding: str | None) -> Iterator[pa.Table]:
    with wrap_read_errors(path):
        lines = iter_lines(path, encoding)
        for batch in iter_text_batches(line.strip() for line in lines):
            yield pa.table({"text": batch, "problem": pa.nulls(len(batch), pa.string())})
