"""Retweets are rejected, and the other posts of a row are kept."""

import pyarrow as pa
import pytest

from corpus_files import read_corpus
from geolect.corpus.retweets import remove_retweets
from geolect.runtime.paths import PROJECT_DIRECTORY

OWN_POSTS = [f"made pancakes for the whole house on day {day}" for day in range(10)]
RETWEET = "RT @u9: free coffee downtown today"


def test_a_row_of_joined_posts_is_kept_without_its_retweet():
    rows = read_corpus(PROJECT_DIRECTORY / "tests/cases/joined_posts.csv")
    assert rows["problem_code"] == [None, None, "repost"]
    assert rows["note"] == ["retweets among its posts were removed", None, None]
    assert rows["words"][0].startswith("cannot find my keys") and "coffee" not in rows["words"][0]
    assert rows["text"][2] == RETWEET


@pytest.mark.parametrize("separator", [" ||| ", "|||", "\n"])
@pytest.mark.parametrize("index", [0, 4, 10])
def test_a_retweet_is_removed_at_any_index(separator, index):
    text = separator.join([*OWN_POSTS[:index], RETWEET, *OWN_POSTS[index:]])
    assert remove_retweets(pa.array([text])).to_pylist() == [separator.join(OWN_POSTS)]


@pytest.mark.parametrize(
    "text",
    [
        RETWEET,
        f"{RETWEET}\nand a second line of it",
        f"{RETWEET} ||| {RETWEET}",
        f"RT @u9: @first @second {'x' * 280} https://example.org/{'y' * 90}",
    ],
)
def test_nothing_remains_of_a_retweet(text):
    assert remove_retweets(pa.array([text])).to_pylist() == [""]


@pytest.mark.parametrize(
    "text",
    [" ".join([RETWEET, *OWN_POSTS]), f"so true {RETWEET}", "ART @home: open", "a ||| b", None],
)
def test_other_texts_are_unchanged(text):
    assert remove_retweets(pa.array([text], pa.string())).to_pylist() == [text]
