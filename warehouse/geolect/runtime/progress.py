"""Progress bars for long-running steps."""

import sys
import threading
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

tqdm.set_lock(threading.RLock())  # only threads share the bars, so no semaphore is needed


class _LogProgressBar(tqdm):
    """A progress bar that prints one line per update, for log files."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            print(self, file=sys.stderr, flush=True)


def track_progress(
    items: Iterable[Any] | None, label: str, *, total: int | None = None, unit: str = ""
) -> tqdm:
    """Wrap `items` in a progress bar on stderr that appears after a delay."""
    options: dict[str, Any] = {"leave": False, "unit": f" {unit}", "miniters": 0}
    if sys.stderr.isatty() or "ipykernel" in sys.modules:  # notebooks also support redrawing
        return tqdm(items, label, total, delay=2, **options)
    line_format = "{desc}: {n_fmt} of {total_fmt}{unit} after {elapsed}{postfix}"
    return _LogProgressBar(
        items, label, total, delay=15, mininterval=15, bar_format=line_format, **options
    )
