"""Interpret Twitter, Reddit, Mastodon, Bluesky and Weibo fields, in any file format.

Fields whose names match no role are in `extra`, under dot-separated names.
"""

import json
import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geolect.corpus.fields import MapColumn, merge_maps
from geolect.corpus.retweets import REPOST_MESSAGE
from geolect.corpus.roles import Cells
from geolect.readers.records import EXTRA_TYPE
from geolect.readers.values import keep_where, map_distinct

IP_LOCATION_FIELDS = ("ip_location", "IP属地", "ip属地")
_IP_LOCATION_PREFIX = r"^\s*(?:发布于|来自|(?i:IP)属地)[:：]?\s*"
_REPOST_CHAIN_PATTERN = r"(?s)//\s?@[^\s:：]{1,30}[:：].*"  # Weibo appends the reposted comments
_TWEET_FIELDS = (
    "id_str",
    "conversation_id",
    "edit_history_tweet_ids",
    "tweet_type",
    "geo.place_id",
)
_POST_FIELDS = ("subreddit", "subreddit_id", "account.acct", "account.username", "cid", "time_us")
_REPOST_FIELD_PREFIXES = (
    "retweeted_status.",
    "reblog.",
    "referenced_tweets.retweeted.id",
    "retweeted_user_id",
)
_FULL_TEXT_FIELDS = ("note_tweet.text", "extended_tweet.full_text", "full_text")
_REMOVAL_MARKERS = ["[removed]", "[deleted]", "[deleted by user]", "[ Removed by Reddit ]"]
_REMOVAL_MARKERS += ["[ Removed by moderator ]"]
# Coordinates of other posts, profiles and place areas. Twitter's `geo` has latitude first.
_IGNORED_POINT_FIELD_REGEX = re.compile(
    r"quoted|retweet|reblog|repl|user|author|account|^place\.|^geo\.coordinates$"
)
# A Markdown quote, up to a real or escaped line break. `>!` starts a spoiler.
_QUOTED_LINE_REGEX = re.compile(
    r"(?:^|(?<=\\n)) {0,3}(?:>|&(?:amp;)*gt;)(?!!).*?(?:\n|\\n|$)", re.MULTILINE
)
_NUMBER_PATTERN = r"-?[\d.]+(?:e-?\d+)?"
_POINT_PATTERN = (
    rf'^\[?"?(?P<longitude>{_NUMBER_PATTERN})"?,? '
    rf'?"?(?P<latitude>{_NUMBER_PATTERN})"?(?:, ?{_NUMBER_PATTERN})?\]?$'
)


def normalise_posts(cells: Cells, user_roles: Collection[str]) -> Cells:
    """Return `cells` with each post's full text and location. `user_roles` are left unchanged.

    Posts from platforms without location data get the `kind` 'post' and do not require a location.
    """
    fields = MapColumn(cells["extra"])
    is_reddit = fields.lookup_first("subreddit", "subreddit_id").is_valid()
    is_bluesky = pc.starts_with(cells["url"], "at://").fill_null(False)
    updates = _extract_full_text(cells, fields, is_reddit) | fill_point_coordinates(cells, fields)
    if not {"place", "latitude"} & set(user_roles):
        updates |= _extract_tweet_place(cells | updates, fields)
    if not fields.names.isdisjoint(IP_LOCATION_FIELDS):
        updates |= _extract_weibo_post(cells | updates, fields)
    is_language_list = pc.starts_with(cells["language"], "[")
    first_language = pc.struct_field(
        pc.extract_regex(keep_where(is_language_list, cells["language"]), r'"(?P<code>[^"]+)"'), 0
    )
    updates["language"] = pc.if_else(is_language_list, first_language, cells["language"])
    if "url" not in user_roles and pc.any(is_link := pc.or_(is_reddit, is_bluesky)).as_py():
        links = [link and [("url", link)] for link in keep_where(is_link, cells["url"]).to_pylist()]
        updates["extra"] = merge_maps(cells["extra"], pa.array(links, EXTRA_TYPE))
        updates["url"] = keep_where(pc.invert(is_link), cells["url"])  # not the author's website
    posts = cells | {role: values for role, values in updates.items() if role not in user_roles}
    posts["text"], is_only_quote = _remove_quoted_lines(posts["text"], is_reddit)
    is_repost = _is_repost(fields)
    is_removed = pc.and_(
        pc.is_in(cells["text"], pa.array(_REMOVAL_MARKERS)),
        pc.is_in(posts["text"], pa.array([*_REMOVAL_MARKERS, None])),
    )
    for condition, code, message in (
        (is_repost, "repost", REPOST_MESSAGE),
        (is_removed, "no_text", "the post was removed or deleted"),
        (is_only_quote, "no_text", "the post only quotes another"),
    ):
        is_first_problem = pc.and_(condition, posts["problem"].is_null())
        posts["problem"] = pc.if_else(is_first_problem, message, posts["problem"])
        posts["problem_code"] = pc.if_else(is_first_problem, code, posts["problem_code"])
    is_post = pc.or_(fields.lookup_first(*_POST_FIELDS).is_valid(), is_bluesky)
    is_tweet = fields.lookup_first(*_TWEET_FIELDS).is_valid()
    platform_kinds = keep_where(is_tweet, "tweet"), keep_where(is_post, "post")
    return posts | {"kind": pc.coalesce(cells["kind"], *platform_kinds)}


def _extract_full_text(cells: Cells, fields: MapColumn, is_reddit: pa.Array) -> Cells:
    """Return the full text of long tweets, and the title plus body of Reddit submissions."""
    if not fields.names & {*_FULL_TEXT_FIELDS, "selftext", "title"}:
        return {}
    text = pc.coalesce(
        fields.lookup_first(*_FULL_TEXT_FIELDS), cells["text"], fields.lookup_first("selftext")
    )
    title = keep_where(is_reddit, fields.lookup_first("title"))
    segments = [
        keep_where(pc.invert(pc.is_in(segment, pa.array(_REMOVAL_MARKERS))), segment)
        for segment in (title, text)
    ]
    return {"text": pc.coalesce(pc.binary_join_element_wise(*segments, "\n\n"), *segments, text)}


def _extract_weibo_post(cells: Cells, fields: MapColumn) -> Cells:
    """Return each post's own text, and its IP location as the place if it has no other location."""
    labels = fields.lookup_first(*IP_LOCATION_FIELDS)
    lacks_point = cells["latitude"].is_null()
    places = pc.coalesce(cells["place"], keep_where(lacks_point, labels))
    own_texts = pc.replace_substring_regex(cells["text"], _REPOST_CHAIN_PATTERN, "")
    return {
        "place": pc.replace_substring_regex(places, _IP_LOCATION_PREFIX, ""),
        "text": pc.if_else(labels.is_valid(), own_texts, cells["text"]),
    }


def _remove_quoted_lines(texts: pa.Array, is_reddit: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Return `texts` without Reddit's quoted lines, and a mask of the texts that have no others.

    Those texts are unchanged, so that `rejected_rows` shows them.
    """
    if not is_reddit.true_count:
        return texts, is_reddit
    has_marker = pc.and_(is_reddit, pc.match_substring_regex(texts, ">|gt;")).fill_null(False)
    marked_texts = texts.filter(has_marker).to_pylist()
    unquoted_texts = [_QUOTED_LINE_REGEX.sub("", text).strip() for text in marked_texts]
    result = pc.replace_with_mask(texts, has_marker, pa.array(unquoted_texts, texts.type))
    is_only_quote = pc.and_(has_marker, pc.equal(result, "")).fill_null(False)
    return pc.if_else(is_only_quote, texts, result), is_only_quote


def _is_repost(fields: MapColumn) -> pa.Array:
    repost_fields = [name for name in fields.names if name.startswith(_REPOST_FIELD_PREFIXES)]
    id_fields = [
        name for name in repost_fields if name.endswith(("id", "id_str", "text", "content"))
    ]
    indicators = [
        pc.not_equal(fields.lookup_first(*id_fields), "NA"),
        pc.match_substring(fields.lookup_first("referenced_tweets"), '"type": "retweeted"'),
        pc.match_substring(fields.lookup_first("reason.$type"), "reasonRepost"),
        pc.is_in(
            fields.lookup_first("is_retweet", "tweet_type"),
            pa.array(["true", "True", "TRUE", "retweet"]),
        ),
    ]
    return pa.array(
        np.logical_or.reduce([np.array(indicator.fill_null(False)) for indicator in indicators])
    )


def fill_point_coordinates(cells: Cells, fields: MapColumn) -> Cells:
    """Return latitude and longitude, with nulls filled from a GeoJSON point field."""
    point_fields = [
        name
        for name in fields.names
        if name.endswith(".coordinates") and not _IGNORED_POINT_FIELD_REGEX.search(name)
    ]
    # as in twarc's CSV of API v1.1
    point_fields += ["coordinates"] * ("tweet_type" in fields.names)
    if not point_fields:
        return {}
    point = pc.extract_regex(
        fields.lookup_first(*sorted(point_fields, key=lambda name: (len(name), name))[:20]),
        _POINT_PATTERN,
    )
    return {
        axis: pc.coalesce(cells[axis], pc.struct_field(point, axis))
        for axis in ("latitude", "longitude")
    }


def _extract_tweet_place(cells: Cells, fields: MapColumn) -> Cells:
    """Return the tagged place of each tweet, located at the centre of its bounding box.

    Points of interest and districts get a null name, so that they are assigned to their town. So do
    states, if the tweet has exact coordinates.
    """
    full_name = fields.lookup_first("place.full_name", "geo.full_name", "place_full_name")
    if not fields.names & {"place.full_name", "geo.full_name", "place_full_name", "geo.name"}:
        return {}
    place_type = fields.lookup_first("place.place_type", "geo.place_type", "place_type").fill_null(
        "city"
    )
    is_town, is_state = pc.equal(place_type, "city"), pc.equal(place_type, "admin")
    bounding_boxes = fields.lookup_first(
        "place.bounding_box.coordinates", "geo.geo.bbox", "geo.bbox"
    )
    bounding_boxes = keep_where(pc.not_equal(place_type, "country"), bounding_boxes)
    centres = map_distinct(
        bounding_boxes,
        _compute_box_centre,
        pa.struct({"latitude": pa.string(), "longitude": pa.string()}),
    )
    coordinates = {
        axis: pc.coalesce(cells[axis], pc.struct_field(centres, axis))
        for axis in ("latitude", "longitude")
    }
    name = pc.coalesce(cells["place"], fields.lookup_first("geo.name"), full_name)
    place = pc.coalesce(
        keep_where(is_town, name),
        keep_where(pc.and_(is_state, cells["latitude"].is_null()), pc.coalesce(full_name, name)),
        keep_where(
            pc.and_(pc.not_equal(place_type, "country"), coordinates["latitude"].is_null()), name
        ),
    )
    state = pc.struct_field(pc.extract_regex(full_name, ", (?P<state>[^,]+)$"), 0)
    return coordinates | {"place": place, "state": keep_where(is_town, state)}


def _compute_box_centre(bounding_box: str) -> dict[str, str] | None:
    """Return the centre of a JSON list of corners or of [west, south, east, north].

    Return None if the box crosses the antimeridian.
    """
    with suppress(ValueError, TypeError):
        corners = np.array(json.loads(bounding_box), float).reshape(-1, 2)
        longitude, latitude = (corners.min(axis=0) + corners.max(axis=0)) / 2
        if np.ptp(corners[:, 0]) < 180:
            return {"latitude": f"{latitude:.6f}", "longitude": f"{longitude:.6f}"}
    return None
