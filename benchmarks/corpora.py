"""Generate corpora of any size whose vocabulary grows with size, as in a real corpus."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from geolect.geography.gazetteer import load_towns

DOCUMENT_WORDS = 50
_TYPE_COUNT = 3_000_000
_SYLLABLES = [
    onset + rime
    for onset in ["b", "d", "f", "g", "h", "k", "l", "m", "n", "r", "s", "t", "w", "sch", "st", "z"]
    for rime in ["a", "e", "i", "o", "u", "ä", "ei", "en", "er", "an", "un", "ü"]
]


def _build_vocabulary() -> pa.Array:
    """Return distinct words in frequency order, with the most frequent words shortest."""
    ranks, base = np.arange(_TYPE_COUNT), len(_SYLLABLES)
    syllables = pa.array([*_SYLLABLES, ""])
    digits = [
        np.where(ranks >= base**exponent, ranks // base**exponent % base, base)
        for exponent in (1, 2)
    ]
    return pc.binary_join_element_wise(*map(syllables.take, [ranks % base, *digits]), "")


def generate_batches(
    word_count: int, *, place_count: int = 400, batch_words: int, seed: int = 0
) -> Iterator[pa.Table]:
    """Yield tables of posts of about 50 words each.

    The places are the largest towns of Germany, Austria and Switzerland, or of Europe. Words follow
    Zipf's law, and half of them depend on the previous word. One word in five has a variant that
    replaces it on one side of a line across the map.
    """
    rng = np.random.default_rng(seed)
    countries = (
        ["DE", "AT", "CH"] if place_count <= 10_000 else ["DE", "AT", "CH", "FR", "IT", "PL"]
    )
    selected_towns = load_towns()[load_towns().country_code.isin(countries)].nlargest(
        place_count, "population"
    )
    vocabulary = _build_vocabulary()
    cumulative_weights = np.cumsum((np.arange(_TYPE_COUNT) + 2.7) ** -1.15)
    coordinates = selected_towns[["latitude", "longitude"]].to_numpy()
    angles = rng.uniform(0, np.pi, 64)
    projections = (
        (coordinates - coordinates.mean(0)) / coordinates.std(0) @ [np.cos(angles), np.sin(angles)]
    )
    variant_share = 1 / (1 + np.exp(-3 * (projections - rng.normal(0, 0.7, 64))))
    sizes = selected_towns.population.to_numpy() ** 0.5
    for start in range(0, word_count, batch_words):
        post_count = min(batch_words, word_count - start) // DOCUMENT_WORDS
        place_indices = rng.choice(len(selected_towns), post_count, p=sizes / sizes.sum())
        bounds = np.append(0, np.cumsum(rng.integers(10, 2 * DOCUMENT_WORDS - 9, post_count)))
        ids = np.searchsorted(
            cumulative_weights, rng.uniform(0, cumulative_weights[-1], bounds[-1])
        )
        bigram_starts = np.flatnonzero((rng.random(len(ids) - 1) < 0.3) & (ids[:-1] < 2000))
        ids[bigram_starts + 1] = (
            ids[bigram_starts] * 7 + rng.integers(0, 3, len(bigram_starts))
        ) % 500
        variant_probability = variant_share[np.repeat(place_indices, np.diff(bounds)), ids % 64] * (
            ids % 5 == 0
        )
        ids = np.where(rng.random(len(ids)) < variant_probability, (ids + 1000) % _TYPE_COUNT, ids)
        yield pa.table(
            {
                "place": selected_towns.name.to_numpy(object)[place_indices],
                "country": selected_towns.country_code.to_numpy(object)[place_indices],
                "latitude": coordinates[place_indices, 0],
                "longitude": coordinates[place_indices, 1],
                "author": place_indices * 1000 + rng.integers(0, 200, post_count),
                "date": np.datetime64("2018-01-01") + rng.integers(0, 1095, post_count),
                "language": pa.repeat("de", post_count),
                "text": pc.binary_join(pa.ListArray.from_arrays(bounds, vocabulary.take(ids)), " "),
            }
        )


def write_corpus(
    output_directory: Path,
    word_count: int,
    *,
    place_count: int = 400,
    file_count: int = 100,
    seed: int = 0,
) -> Path:
    """Write a corpus as CSV files to `output_directory`, unless that directory exists."""
    if not output_directory.exists():
        temp_directory = output_directory.with_name(output_directory.name + ".partial")
        temp_directory.mkdir(parents=True, exist_ok=True)
        for number, batch in enumerate(
            generate_batches(
                word_count, place_count=place_count, batch_words=word_count // file_count, seed=seed
            )
        ):
            pyarrow.csv.write_csv(batch, temp_directory / f"posts_{seed}_{number:04}.csv")
        temp_directory.rename(output_directory)
    return output_directory
