"""Interviewers in a corpus of one recording and of several."""

import shutil
from pathlib import Path

import pytest

from support import query_frame, run_geolect

TRANSCRIPTS = Path(__file__).parents[1] / "cases/transcripts"


def count_words_by_author(directory, *paths):
    run_geolect("build", *paths, "--only", "corpus", cwd=directory)
    query = "select author, sum(token_count) from documents group by author"
    return dict(query_frame(directory / "geolect.duckdb", query).values)


def test_a_single_conversation_is_whole_until_a_second_is_added(tmp_path):
    talk = TRANSCRIPTS / "talk.cha"
    assert count_words_by_author(tmp_path, talk) == {"INV": 4, "ANN": 4}
    (tmp_path / "york.cha").write_text(
        talk.read_text().replace("Leeds", "York").replace("ANN", "BEA")
    )
    assert count_words_by_author(tmp_path, talk, "york.cha") == {"ANN": 4, "BEA": 4}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("label_tiers.TextGrid", {"Ann": 10, "Interviewer": 10}),
        ("role_tiers/Leeds/site1.TextGrid", {"Leeds/talk:informant": 1}),
    ],
)
def test_a_single_recording_loses_only_an_interviewers_own_tier(tmp_path, name, expected):
    (tmp_path / "Leeds").mkdir()
    path = shutil.copy(TRANSCRIPTS / name, tmp_path / "Leeds/talk.TextGrid")
    assert count_words_by_author(tmp_path, path) == expected
