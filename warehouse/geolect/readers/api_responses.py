"""Extract posts from the pages and envelopes of social media API responses."""

from collections.abc import Iterator
from typing import Any

_LIST_KEYS = ("data", "statuses", "results", "children", "posts", "feed", "records", "features")
_TEXT_KEYS = {"text", "full_text", "body", "content", "selftext"}


def iter_posts(value: Any) -> Iterator[Any]:
    """Yield the posts in a JSON array, page or envelope. Any other `value` is yielded itself."""
    if isinstance(value, list):
        for item in value:
            yield from iter_posts(item)
    elif isinstance(value, dict) and "body" in value and isinstance(value.get("replies"), dict):
        yield value | {"replies": None}
        yield from iter_posts(value["replies"])  # nested replies in a Reddit thread
    elif not isinstance(value, dict) or _TEXT_KEYS & value.keys():
        yield value
    elif isinstance(value.get("includes"), dict) and "data" in value:
        yield from _join_tweet_places(value)
    elif key := next((key for key in _LIST_KEYS if _is_object_list(value.get(key))), None):
        yield from iter_posts(value[key])
    elif isinstance(value.get("data"), dict) and value.keys() <= {
        "kind",
        "data",
        "matching_rules",
        "__twarc",
    }:
        yield from iter_posts(value["data"])  # Reddit's listings and Twitter's streams
    elif key := _find_envelope_key(value):
        yield {name: field_value for name, field_value in value.items() if name != key} | value[key]
    elif not (isinstance(value.get("meta"), dict) and value["meta"].get("result_count") == 0):
        yield value


def _is_object_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _find_envelope_key(value: dict[str, Any]) -> str | None:
    """Return the key that wraps the post in GeoJSON, Bluesky feeds, Jetstream or Twitter archives."""
    marker_keys = {"post": "record", "commit": "record", "tweet": "id_str"}
    if value.get("type") == "Feature" and isinstance(value.get("properties"), dict):
        return "properties"
    matching_keys = (
        key
        for key in marker_keys
        if isinstance(value.get(key), dict) and marker_keys[key] in value[key]
    )
    return next(matching_keys, None)


def _join_tweet_places(page: dict[str, Any]) -> Iterator[Any]:
    """Yield the tweets of a Twitter API v2 `page`, merging in each place as twarc does."""
    included_places = page["includes"].get("places")
    places = (
        {str(place.get("id")): place for place in included_places}
        if _is_object_list(included_places)
        else {}
    )
    for tweet in page["data"] if isinstance(page["data"], list) else [page["data"]]:
        if isinstance(tweet, dict) and isinstance(geo := tweet.get("geo"), dict):
            yield tweet | {"geo": places.get(str(geo.get("place_id")), {}) | geo}
        else:
            yield tweet
