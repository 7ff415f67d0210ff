"""Retweets that only their text identifies, as whole rows and within rows that join several posts."""

import re

import pyarrow as pa
import pyarrow.compute as pc

REPOST_MESSAGE = "a retweet or repost of another's text"

_RETWEET_PREFIX = r"RT @\w+:"
_POST_SEPARATOR = "|||"  # the convention of the geolocation corpora that have one row per author
_MAX_TWEET_CHARACTERS = 280
# Links and mentions are stored at another length than the one that counts towards the limit.
_UNCOUNTED = re.compile(rf"^{_RETWEET_PREFIX}|https?://\S+|@\w+")


def remove_retweets(texts: pa.Array) -> pa.Array:
    """Return `texts` without their retweets. A text that consists of retweets becomes empty.

    Posts are separated by `|||` or, in a text that is longer than one tweet, by line breaks. A
    longer text without separators is unchanged, because the end of its retweet is unknown.
    """
    pattern = rf"(?:^|\n|{re.escape(_POST_SEPARATOR)})\s*{_RETWEET_PREFIX}"
    has_retweet = pc.match_substring_regex(texts, pattern).fill_null(False)
    if not has_retweet.true_count:
        return texts
    own_texts = [_remove_from_text(text) for text in texts.filter(has_retweet).to_pylist()]
    return pc.replace_with_mask(texts, has_retweet, pa.array(own_texts, texts.type))


def _remove_from_text(text: str) -> str:
    separator = _POST_SEPARATOR if _POST_SEPARATOR in text else "\n"
    posts = [text] if separator == "\n" and _fits_one_tweet(text) else text.split(separator)
    own_posts = [post for post in posts if not _is_retweet(post.strip())]
    if len(own_posts) == len(posts):
        return text
    return separator.join(post for post in own_posts if post.strip()).strip()


def _is_retweet(post: str) -> bool:
    return bool(re.match(_RETWEET_PREFIX, post)) and _fits_one_tweet(post)


def _fits_one_tweet(text: str) -> bool:
    return len(_UNCOUNTED.sub("", text).strip()) <= _MAX_TWEET_CHARACTERS
