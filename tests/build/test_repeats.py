"""A repeated text is a duplicate only if the repetition cannot be due to chance."""

from support import query_frame, run_geolect

LONG_TEXT = "we were stood by the ginnel all morning"
GROUPS = {  # (text, (time, item) of each use, expected document count)
    "short": ("ja", [("", "")] * 30, 30),
    "long": (LONG_TEXT, [("", "")] * 3, 1),
    "bot": ("good morning Leeds", [("", "")] * 30, 1),
    "fetched_twice": ("aye", [("2020-01-01 10:00:01", "")] * 2 + [("2020-01-01 11:00:00", "")], 2),
    "items": (LONG_TEXT, [("", "1"), ("", "2")], 2),
}


def test_repeats(tmp_path):
    lines = [
        f"{name},Leeds,{text},{time},{item}"
        for name, (text, uses, _) in GROUPS.items()
        for time, item in uses
    ]
    (tmp_path / "a.csv").write_text("\n".join(["author,place,text,date,item", *lines]))
    turn = '<u speaker="talker" place="York">\n{}\n</u>\n'.format(LONG_TEXT.replace(" ", "\n"))
    for name in ("b.vrt", "copy.vrt"):
        (tmp_path / name).write_bytes((turn * 2).encode("utf-16"))
    summary = run_geolect("build", ".", "--only", "corpus", cwd=tmp_path)
    author_counts = query_frame(
        tmp_path / "geolect.duckdb", "select author from documents"
    ).author.value_counts()
    assert author_counts.to_dict() == {name: group[2] for name, group in GROUPS.items()} | {
        "talker": 2
    }
    assert "files read as utf-16" in summary.lower()
