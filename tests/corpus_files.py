"""Helpers that write corpus files and read them without dbt."""

import pyarrow as pa

from geolect.corpus.rows import ROWS_SCHEMA, SINGLE_SHARD, prepare_rows
from geolect.corpus.sources import ReadingRules, find_sources


def read_corpus(path, dropped_columns=("encoding",), **rule_overrides):
    defaults = {
        "columns": {},
        "encoding": None,
        "date_order": None,
        "needs_location": True,
        "corpus_language": None,
    }
    rules = ReadingRules(**defaults | rule_overrides, country_by_domain={"ch": "CH", "de": "DE"})
    sources, _ = find_sources([str(path)], rules.columns)
    tables = prepare_rows(
        [(source, key, SINGLE_SHARD) for key, source in enumerate(sources)], rules
    )
    return (
        pa.concat_tables([ROWS_SCHEMA.empty_table(), *tables])
        .drop_columns(["decisions", *dropped_columns])
        .to_pydict()
    )


def write_file(directory, name, content):
    path = directory / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
