"""Detection of name-only matches that may be homonyms of villages missing from the gazetteer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from geolect.geography.sphere import compute_place_points, convert_chord_to_arc
from geolect.geography.town_names import UNKNOWN_MATCH, GeocodeMatch

REMOTE_KM = 100
_OUTLIER_FACTOR = 6  # multiple of the median nearest-neighbour distance
_MIN_NAME_COUNT = 10
_MIN_UNKNOWN_SHARE = 0.25


def find_unreliable_matches(
    locations: pd.DataFrame, matches: Sequence[GeocodeMatch], reference_locations: pd.DataFrame
) -> pd.Series:
    """Return the reason for each of `locations` whose match is unreliable.

    `reference_locations` are the other places. A small place is unreliable if it is far from all
    others. In a corpus of villages, population and alternate names are weak evidence, so a match
    based on them must be neither small nor remote.
    """
    is_weak = np.array([match.is_weak for match in matches], bool)
    is_guess = np.array([match.is_guess for match in matches], bool) & _is_village_corpus(matches)
    reasons = pd.Series(None, locations.index, object)
    reasons[is_weak & is_guess] = (
        "the gazetteer has only small places that share this name or have it as another name, and "
        "lacks many of the corpus's villages; give its state or coordinates"
    )
    mapped_locations = pd.concat([locations[reasons.isna()], reference_locations])[
        ["identity", "latitude", "longitude"]
    ]
    if len(mapped_locations := mapped_locations.dropna().drop_duplicates("identity")) >= 3:
        points = compute_place_points(mapped_locations)
        neighbour_km = pd.Series(
            convert_chord_to_arc(KDTree(points).query(points, 2)[0][:, 1]),
            mapped_locations.identity,
        )
        location_km = locations.identity.map(neighbour_km)
        is_outlier = (is_weak | is_guess) & (
            location_km > max(REMOTE_KM, _OUTLIER_FACTOR * neighbour_km.median())
        )
        reasons[is_outlier] = location_km[is_outlier].map(
            "the gazetteer's place of this name lies {:,.0f} km from all other places, so it may "
            "be a namesake; give its state or coordinates".format
        )
    return reasons.dropna()


def _is_village_corpus(matches: Sequence[GeocodeMatch]) -> bool:
    """Return whether many names are missing from the gazetteer and most matches are weak."""
    weak_flags = [match.is_weak for match in matches if match.row is not None]
    has_many_unknown = matches.count(UNKNOWN_MATCH) >= _MIN_UNKNOWN_SHARE * max(
        len(matches), _MIN_NAME_COUNT
    )
    return has_many_unknown and 2 * sum(weak_flags) > len(weak_flags)
