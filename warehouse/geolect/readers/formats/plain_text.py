"""Plain text files, each of which is one document."""

from collections.abc import Iterator

import pyarrow as pa

from geolect.readers.context import ReadContext
from geolect.readers.streams import iter_lines


def read_batches(context: ReadContext) -> Iterator[pa.Table]:
    """Yield one row, with the directory label as its variety and location."""
    text = "".join(iter_lines(context.path, context.layout.encoding)).strip()
    row = {"text": text, "variety": context.label, context.label_role or "place": context.label}
    columns = {name: pa.array([cell], pa.string()) for name, cell in row.items()}
    yield pa.table(columns | {"row_number": pa.array([1], pa.int64())})
