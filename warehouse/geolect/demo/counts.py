"""Synthetic monthly language counts with planted shocks and trends."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

# `shock`: the visitor language's share drops in March 2020. `trend`: it declines steadily.
# `volume`: only the total amount of text drops.
PLANTED_EFFECTS = {
    **dict.fromkeys(["NZ", "TH", "ES", "KE", "CA"], "shock"),
    **dict.fromkeys(["SE", "BR", "ID"], "trend"),
    **dict.fromkeys(["FR", "AR", "EG"], "volume"),
    **dict.fromkeys(
        ["DE", "AT", "CH", "NO", "NA", "US", "IN", "CN", "JP", "MX", "ZA", "PL", "AU"], "none"
    ),
}


def generate_demo_counts(
    *, seed: int, effects: Mapping[str, str] = PLANTED_EFFECTS
) -> pd.DataFrame:
    """Return rows of country, month, language and count for 2018 to 2020."""
    rng, months = np.random.default_rng(seed), pd.period_range("2018-01", "2020-12", freq="M")
    rows = []
    for country, effect in effects.items():
        local_share, volume = rng.uniform(0.55, 0.75), 10 ** rng.uniform(4, 5.3)
        for month_index, month in enumerate(months):
            is_event = month >= pd.Period("2020-03")
            visitor_share = 0.2 + 0.01 * np.sin(month.month / 2) + rng.normal(0, 0.003)
            visitor_share -= {"shock": 0.1 * is_event, "trend": 0.004 * month_index}.get(effect, 0)
            shares = np.append(
                np.array([local_share, 1 - local_share]) * (1 - visitor_share), visitor_share
            )
            counts = rng.multinomial(
                int(volume / (20 if effect == "volume" and is_event else 1)), shares
            )
            language_names = ("synthetic local", "synthetic minority", "synthetic visitors")
            rows += [
                (country, str(month), *pair) for pair in zip(language_names, counts, strict=True)
            ]
    return pd.DataFrame(rows, columns=["country", "month", "language", "count"])
