"""Preprocess corpus files in parallel, grouping small files and sharding large ones."""

import gc
from functools import partial
from pathlib import Path

import pyarrow as pa

from geolect.corpus.keys import KEY_COLUMNS, add_hash_keys
from geolect.corpus.rows import ROWS_SCHEMA, FileShard, Shard, prepare_rows
from geolect.corpus.sources import SURVEY_ROLE, ReadingRules, SourceFile
from geolect.readers.registry import Trait, has_trait
from geolect.readers.streams import DECOMPRESSORS
from geolect.runtime.parallel import get_worker_count, map_parallel
from geolect.runtime.spill import ParquetSpill

_MIN_TASK_BYTES = 8_000_000  # smaller inputs do not justify a separate task
_MIN_PROCESS_POOL_BYTES = 80_000_000  # Arrow parses this much during process startup

STAGED_ROWS_SCHEMA = pa.unify_schemas([ROWS_SCHEMA, pa.schema(KEY_COLUMNS)])

Task = list[FileShard]


def write_staging_files(
    files: list[dict], rules: ReadingRules, spill: ParquetSpill, *, scheduler: str | None
) -> list[Task]:
    """Write the preprocessed rows of `files` to `spill`, one part per task, and return the tasks.

    `files` holds entries of the `files` list in the build settings.
    """
    tasks = plan_tasks(files, get_worker_count(scheduler))
    run_task = partial(_write_task_part, rules=rules, spill=spill)
    is_slow = sum(map(_estimate_decompressed_size, files)) > _MIN_PROCESS_POOL_BYTES or any(
        not has_trait(Path(file["file"]), Trait.ARROW_PARSED) for file in files
    )
    map_parallel(
        run_task, enumerate(tasks), "Reading files", needs_processes=is_slow, scheduler=scheduler
    )
    return tasks


def plan_tasks(files: list[dict], max_workers: int) -> list[Task]:
    """Split `files` into at least one task, sharding only files that would leave workers idle.

    Each shard is a separate task, so deleting another file's part never removes rows of a sharded
    file.
    """
    sizes = list(map(_estimate_decompressed_size, files))
    shard_bytes = max(sum(sizes) / max_workers, _MIN_TASK_BYTES)
    tasks: list[Task] = [[]]
    task_bytes = 0.0
    for file, size in zip(files, sizes, strict=True):
        source = SourceFile(Path(file["file"]).absolute(), file["label"], file["label_role"])
        is_slow_to_parse = (
            has_trait(source.path, Trait.UNSHARDED) or source.label_role == SURVEY_ROLE
        )
        shard_count = 1 if is_slow_to_parse else max(1, round(size / shard_bytes))
        for shard_index in range(shard_count):
            if tasks[-1] and (task_bytes >= _MIN_TASK_BYTES or shard_count > 1):
                tasks.append([])
                task_bytes = 0
            tasks[-1].append((source, file["file_key"], Shard(shard_index, shard_count)))
            task_bytes += size if shard_count == 1 else _MIN_TASK_BYTES
    return tasks


def _estimate_decompressed_size(file: dict) -> int:
    return int(file["size_bytes"]) * (4 if file["file"].endswith(tuple(DECOMPRESSORS)) else 1)


def _write_task_part(
    indexed_task: tuple[int, Task], *, rules: ReadingRules, spill: ParquetSpill
) -> None:
    part_number, task = indexed_task
    gc.set_threshold(200_000)  # rows are many short-lived lists without reference cycles
    spill.write_part(part_number, map(add_hash_keys, prepare_rows(task, rules)))
