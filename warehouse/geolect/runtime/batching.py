"""Split a stream of items into bounded batches."""

from collections.abc import Iterable, Iterator
from typing import Any

BATCH_ROWS = 20_000
BATCH_CHARACTERS = 8_000_000


def iter_batches(
    sized_items: Iterable[tuple[Any, int]],
    max_items: int = BATCH_ROWS,
    max_size: int = BATCH_CHARACTERS,
) -> Iterator[list[Any]]:
    """Yield lists of items from `(item, size)` pairs.

    A batch ends when it has `max_items` items or its total size reaches `max_size`.
    """
    batch, total_size = [], 0
    for item, size in sized_items:
        batch.append(item)
        total_size += size
        if len(batch) == max_items or total_size >= max_size:
            yield batch
            batch, total_size = [], 0
    if batch:
        yield batch
