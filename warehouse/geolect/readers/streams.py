"""Byte and line streams over files, with decompression and size limits."""

import bz2
import codecs
import gzip
import io
import lzma
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any, TextIO

import chardet
from backports import zstd

from geolect.errors import InputError

HEAD_ROW_COUNT = 50  # the rows that header and format detection examine
PREVIEW_ROW_COUNT, PREVIEW_CHARACTERS = 1_000, 500_000  # the size of a preview's batch
MAX_ROW_CHARACTERS = 20_000_000
MAX_COMPRESSION_RATIO = 200  # gzip compresses text by a factor of about four
_MIN_DECOMPRESSION_LIMIT_BYTES = 250_000_000
_ENCODING_SAMPLE_BYTES = 16_000_000
# ISO-8859-1 would decode the quotes and dashes of Windows-1252 as control characters.
_SUPERSETS = {"ascii": "utf-8", "ISO-8859-1": "Windows-1252"}
DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Reddit dumps require the maximum zstd window size.
DECOMPRESSORS[".zst"] = partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31})

_INVALID_MARKER = "\udfff"  # a lone surrogate, which no valid input decodes to
codecs.register_error("geolect_marker", lambda error: (_INVALID_MARKER, error.end))  # type: ignore[attr-defined]


class _DecompressedStream(io.RawIOBase):
    """A decompressing stream with a size limit that guards against decompression bombs."""

    def __init__(self, path: Path) -> None:
        self._stream = DECOMPRESSORS[path.suffix.lower()](path)
        self._max_bytes = max(
            _MIN_DECOMPRESSION_LIMIT_BYTES, MAX_COMPRESSION_RATIO * path.stat().st_size
        )
        self.readable, self.tell = self._stream.readable, self._stream.tell  # type: ignore[method-assign]

    def readinto(self, buffer: Any) -> int:
        if self.tell() > self._max_bytes:
            raise InputError(
                f"it decompresses to more than {MAX_COMPRESSION_RATIO} times its size. "
                "Decompress it first."
            )
        return int(self._stream.readinto1(buffer))


@lru_cache(maxsize=16)  # each file is asked for it several times
def get_format_suffix(path: Path) -> str:
    """Return the lower-case suffix of `path`, ignoring a compression suffix.

    A compressed file with no other suffix, such as a Reddit dump, is treated as `.jsonl`.
    """
    if path.suffix.lower() not in DECOMPRESSORS:
        return path.suffix.lower()
    return Path(path.stem).suffix.lower() or ".jsonl"


def open_bytes(path: Path) -> IO[bytes]:
    """Open `path` as a binary stream, decompressing it if necessary."""
    is_compressed = path.suffix.lower() in DECOMPRESSORS
    return (
        io.BufferedReader(_DecompressedStream(path), 1 << 20) if is_compressed else path.open("rb")
    )


def detect_encoding(path: Path) -> str:
    """Detect the text encoding of the file at `path`."""
    sample_size = min(_ENCODING_SAMPLE_BYTES, MAX_COMPRESSION_RATIO * path.stat().st_size + 1)
    with open_bytes(path) as stream:
        sample = stream.read(sample_size)
    encoding = chardet.detect(sample, max_bytes=sample_size)["encoding"]
    if not encoding:
        raise InputError("it is not a text file.")
    if not encoding.lower().startswith(("ascii", "utf")):
        _check_legacy_sample(path, sample)
    return _SUPERSETS.get(encoding, encoding)


def _check_legacy_sample(path: Path, sample: bytes) -> None:
    """Raise UnicodeError if at least half of the non-ASCII sequences in `sample` are valid UTF-8.

    A single-byte encoding decodes such a file without an error, and garbles each of those sequences.
    """
    valid_text = sample.decode(errors="ignore")
    invalid_count = len(sample.decode(errors="replace")) - len(valid_text)
    if 0 < invalid_count <= len(valid_text) - len(valid_text.encode("ascii", "ignore")):
        raise _describe_invalid_line(path, "utf-8")


def _describe_invalid_line(path: Path, encoding: str) -> UnicodeError:
    """Return an error with the number of the first line in `path` that `encoding` can't decode."""
    line_number = 1
    with io.TextIOWrapper(open_bytes(path), encoding, "geolect_marker") as stream:
        while chunk := stream.read(1 << 16):
            valid_text, marker, _ = chunk.partition(_INVALID_MARKER)
            line_number += valid_text.count("\n")
            if marker:
                break
    return UnicodeError(f"line {line_number:,} is not valid {encoding}")


def read_lines(stream: TextIO, min_characters: int = 0) -> str:
    """Read `min_characters` characters and the remainder of the current line.

    Byte-order marks at line starts, which concatenated files contain, are removed.
    """
    chunk = stream.read(min_characters) if min_characters else ""
    line_remainder = stream.readline(MAX_ROW_CHARACTERS)
    if len(chunk) - chunk.rfind("\n") + len(line_remainder) >= MAX_ROW_CHARACTERS:
        raise InputError(f"a row is over the limit of {MAX_ROW_CHARACTERS:,} characters.")
    return (chunk + line_remainder).removeprefix("\ufeff").replace("\n\ufeff", "\n")


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Open `path` in `encoding`, or else in the detected one, with universal newlines.

    Decoding is strict: an invalid byte raises a UnicodeError that names its line.
    """
    encoding = encoding or detect_encoding(path)
    try:
        with io.TextIOWrapper(open_bytes(path), encoding) as stream:
            yield stream
    except UnicodeDecodeError:
        raise _describe_invalid_line(path, encoding) from None


def iter_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of the text file at `path`."""
    with open_text(path, encoding) as stream:
        yield from iter(partial(read_lines, stream), "")
