"""Measure the time and peak memory of a function call."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Cost:
    """Wall-clock seconds, CPU-seconds, peak memory of the process tree, and the return value."""

    seconds: float
    cpu_seconds: float
    peak_gb: float
    result: Any


def measure_call(function: Callable[[], Any], *, in_subprocess: bool = False) -> Cost:
    """Call `function` and return its cost.

    With `in_subprocess`, only the subprocesses that it starts and their children are counted.
    """
    is_done, rss_samples, current_process = threading.Event(), [0], psutil.Process()
    # excluded, such as a cluster's processes
    existing_children = set(current_process.children(recursive=True))

    def sample_memory() -> None:
        while not is_done.wait(0.2):
            with suppress(psutil.Error):
                tree = set(current_process.children(recursive=True)) - existing_children
                tree |= set() if in_subprocess else {current_process}
                rss_samples.append(sum(process.memory_info().rss for process in tree))

    threading.Thread(target=sample_memory, daemon=True).start()
    cpu_time = (lambda: sum(os.times()[2:4])) if in_subprocess else time.process_time
    start, cpu_start = time.perf_counter(), cpu_time()
    result = function()
    is_done.set()
    return Cost(time.perf_counter() - start, cpu_time() - cpu_start, max(rss_samples) / 1e9, result)


def measure_median_of_three(measure: Callable[[], Cost]) -> Cost:
    """Call `measure` three times and return the run with the median wall-clock time."""
    return sorted((measure() for _ in range(3)), key=lambda cost: cost.seconds)[1]
