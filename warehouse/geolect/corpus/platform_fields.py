"""The decisions for fields in `extra` that are interpreted after reading, as by `normalise_posts`."""

import json
import re
from collections.abc import Collection
from functools import lru_cache

from geolect.corpus.platforms import IP_LOCATION_FIELDS
from geolect.corpus.roles import is_state_header
from geolect.readers.context import EXTRA_ROLE, Decision, Decisions

_TWEET_PLACE = "the place that a tweet is tagged with"
# A pattern of field names, their role, the reason, and the roles whose assignment disables it.
_FIELD_ROLES: tuple[tuple[str, str, str, set[str]], ...] = (
    (
        r"note_tweet\.text|extended_tweet\.full_text|full_text",
        "text",
        "a long tweet's whole text",
        {"text"},
    ),
    ("|".join(IP_LOCATION_FIELDS), "place", "the province of a post's IP address", {"place"}),
    (r"selftext", "text", "the body of a Reddit submission", {"text"}),
    (r"(place\.|geo\.|place_)full_name|geo\.name", "place", _TWEET_PLACE, {"place", "latitude"}),
    (
        r"place\.bounding_box\.coordinates|geo\.(geo\.)?bbox",
        "coordinates",
        f"the centre of {_TWEET_PLACE}, if it has no point",
        {"place", "latitude"},
    ),
    (
        r"(?!place\.|geo\.coordinates$|.*(quoted|retweet|reblog|repl|user|author|account)).*\.coordinates",
        "coordinates",
        "a GeoJSON point",
        {"latitude"},
    ),
    (
        r"(retweeted_status|reblog)\.id(_str)?|referenced_tweets(\.retweeted\.id)?|retweeted_user_id|is_retweet|tweet_type|reason\.\$type",
        "repost marker",
        "it marks reposts, which are rejected",
        set(),
    ),
)
_FIELD_REGEX = re.compile(
    "|".join(f"(?P<_{index}>{entry[0]})" for index, entry in enumerate(_FIELD_ROLES))
)


def explain_platform_fields(decisions: Decisions, user_roles: Collection[str]) -> Decisions:
    """Return `decisions` with the roles that platforms' fields have, although they are in `extra`."""
    updates = []
    is_reddit = ("column", "subreddit") in decisions or ("column", "subreddit_id") in decisions
    for kind, name, role, _, setting in decisions.values():
        if kind != "column":
            continue
        if role == EXTRA_ROLE and (match := _FIELD_REGEX.fullmatch(name)):
            _, field_role, reason, overriding_roles = _FIELD_ROLES[int(str(match.lastgroup)[1:])]
            if overriding_roles.isdisjoint(user_roles):
                updates.append((name, field_role, reason, setting if overriding_roles else None))
        elif role == EXTRA_ROLE and is_state_header(name):
            updates.append((name, "state", "it narrows the search for a place's name", None))
        elif (name, role) == ("subreddit", EXTRA_ROLE):
            updates.append((name, role, "place_table can locate it", "place_table"))
        elif is_reddit and (name, role) == ("title", EXTRA_ROLE) and "text" not in user_roles:
            updates.append((name, "text", "the title of a Reddit submission", setting))
        elif (
            role == "url"
            and role not in user_roles
            and (is_reddit or ("column", "cid") in decisions)
        ):
            updates.append((name, EXTRA_ROLE, "a post's link is not its author's website", setting))
        elif (name, role) == ("coordinates", EXTRA_ROLE) and ("column", "tweet_type") in decisions:
            updates.append((name, "coordinates", "a tweet's point", setting))
    return decisions | {("column", update[0]): Decision("column", *update) for update in updates}


@lru_cache(maxsize=16)  # the files of a corpus are usually read alike
def serialize_decisions(
    items: tuple[tuple[tuple[str, str], Decision], ...], user_roles: frozenset[str]
) -> str:
    """Return the `items` of a file's `Decisions` as a JSON array, with platforms' fields explained."""
    return json.dumps(list(explain_platform_fields(dict(items), user_roles).values()))
