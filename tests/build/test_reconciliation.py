"""Rows read = documents + rejected rows, with the rows counted by Python's csv module."""

import csv

from support import query_frame, run_geolect

ROWS = [
    'Bern,"two\nlines, and ""quotes"""',
    "Bern,hoi",
    "Bern,hoi",
    "",
    "Thun,",
    ",",
    "Thun,one,more",
    "Thun",
    "place,text",
    ",nowhere",
]


def test_every_record_is_kept_or_rejected(tmp_path):
    filler_rows = [f"Chur,text {number}" for number in range(70_000)]  # more than one batch
    contents = {"a.csv": ROWS, "copy.csv": ROWS, "long.csv": ROWS + filler_rows + ROWS}
    expected = {}
    for name, lines in contents.items():
        (tmp_path / name).write_text("\n".join(["place,text", *lines]))
        with (tmp_path / name).open(newline="") as stream:
            records = [record for record in csv.reader(stream) if any(record)][1:]
        expected[name] = list(range(1, len(records) + 1))
    run_geolect("build", *contents, "--only", "corpus", "--set", "corpus_language=de", cwd=tmp_path)
    row_numbers = query_frame(
        tmp_path / "geolect.duckdb",
        """select parse_filename(file) as name, row_number from documents
        union all select parse_filename(file), row_number from rejected_rows order by all""",
    )
    assert row_numbers.groupby("name").row_number.agg(list).to_dict() == expected
