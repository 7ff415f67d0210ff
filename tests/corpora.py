"""The inputs of the shared studies in conftest.py, and the answers that are planted in them."""

import numpy as np
import pandas as pd

from geolect.demo.counts import generate_demo_counts
from geolect.demo.posts import generate_demo_posts
from geolect.geography.countries import get_country_names

SMALL_CORPUS_NAME = "it's my corpus"
ENGLISH = "the of and to in that is was with this have from they which would there people because"
SPANISH = (
    "el la de que y en los un por con para una casa tiempo gente ciudad hacer puede muy también"
)
TAGS = ["NOUN", "VERB", "ADJ", "ADV", "DET", "ADP", "PRON", "AUX", "PROPN", "PART"]
PLACES = pd.DataFrame(
    [
        (f"Site {row}{column}", 48 + row / 2, 8 + column / 2)
        for row in range(6)
        for column in range(6)
    ],
    columns=["name", "latitude", "longitude"],
)
IS_NORTH = PLACES.latitude > 49.2
TABLE_9_6 = {"IL": [273, 259, 235, 75, 53], "IN": [508, 308, 34, 25, 14], "US": [923, 26, 6, 6, 4]}
CODES = [code for code in get_country_names() if code not in TABLE_9_6]
CHANGE_TYPES = dict(
    zip(CODES, ["shock"] * 30 + ["trend"] * 30 + ["volume"] * 100 + ["none"] * 40, strict=False)
)
INCOMPLETE_COUNTRY, CONSTANT_COUNTRY = CODES[200:202]


def write_small_corpus(directory):
    """Write an eighth of the demo's posts into `directory`, as one CSV file per country."""
    directory.mkdir()
    for country, posts in generate_demo_posts(seed=1)[::8].groupby("country"):
        posts.to_csv(directory / f"{country}.csv", index=False)


def write_edge_cases(directory):
    """Write a file with a duplicate, an ambiguous place, an empty text and an extra column."""
    rows = [
        ("Bern", "Sali zäme, wie gaht es eu hüt", "31"),
        ("BERN", "Sali zäme, wie gaht es eu hüt", "32"),
        ("Thun", "Sali zäme, wie gaht es eu hüt", None),
        ("Neustadt", "Hallo", None),
        ("Bern", "", None),
    ]
    table = pd.DataFrame(rows, columns=["City", "Body", "age"])
    table.to_csv(directory / "edge_cases.tsv", sep="\t", index=False)


def generate_posts(rng, post_count, common_words):
    """Generate posts of random words in 36 places of unequal size."""
    places = rng.choice(36, post_count, p=(weights := 1 / np.arange(3, 39)) / weights.sum())
    grid_cells = rng.permutation(36)[places]
    words = [
        [*rng.choice(common_words.split(), 10), *(f"w{n}" for n in rng.zipf(1.2, 4))]
        for _ in places
    ]
    return pd.DataFrame(
        {
            "place": [f"P{place}" for place in places],
            "latitude": 40 + grid_cells // 6 * 0.5,
            "longitude": -100 + grid_cells % 6 * 0.5,
            "author": [f"{common_words[0]}{number}" for number in range(post_count)],
            "text": [" ".join(rng.permutation(post_words)) for post_words in words],
        }
    )


def generate_noise_posts():
    """Generate posts with reposts and a bot, but no regional signal."""
    rng = np.random.default_rng(0)
    original_posts = generate_posts(rng, 4000, ENGLISH)
    reposts = [
        original_posts[::20].assign(
            author=original_posts.author + "r" * n, text="rt " + original_posts.text
        )
        for n in (1, 2, 3)
    ]
    bot_texts = [" ".join(f"b{n}" for n in rng.integers(50, size=12)) for _ in range(4000)]
    bot = original_posts.loc[[0] * 4000].assign(author="weatherbot", text=bot_texts)
    return pd.concat([original_posts, *reposts, bot])


def generate_shuffled_posts():
    """Generate posts shuffled between places.

    One author repeats a word excessively, and one variant set occurs in a single town.
    """
    posts = generate_demo_posts(seed=2)[::2].reset_index(drop=True)
    rng = np.random.default_rng(0)
    rare_words = [" ".join(f"w{rank}x" for rank in rng.zipf(1.3, 8)) for _ in posts.index]
    posts["text"] = (
        posts.text.sample(frac=1, random_state=0).to_numpy() + " " + pd.Series(rare_words)
    )
    posts.loc[::40, "text"] += " quark"
    repetitive_posts = posts.loc[[0] * 200].assign(
        text=[f"quark quark quark quark quark {n}" for n in range(200)]
    )
    posts.loc[posts.country == "AT", "text"] += " topfen"
    repetitive_posts["text"] += " topfen topfen topfen"
    variant_posts = (
        posts[posts.place == "Bern"]
        .drop_duplicates("author")
        .assign(text=["gäu"] * 4 + ["gell"] * 2)
    )
    return pd.concat([posts, repetitive_posts, variant_posts])


def generate_language_counts():
    """Generate monthly counts with `CHANGE_TYPES`, and one month with those of `TABLE_9_6`."""
    counts = generate_demo_counts(
        seed=1, effects=CHANGE_TYPES | {INCOMPLETE_COUNTRY: "shock", CONSTANT_COUNTRY: "none"}
    )
    counts = counts[(counts.country != INCOMPLETE_COUNTRY) | (counts.month != "2019-05")]
    counts = counts[(counts.country != CONSTANT_COUNTRY) | (counts.language == "synthetic local")]
    # The chapter lists five languages. The remaining count is distributed over many small
    # languages.
    chapter_rows = [
        (code, "2017-01", f"l{index}", n)
        for code, top_counts in TABLE_9_6.items()
        for index, n in enumerate(top_counts + [1] * (1000 - sum(top_counts)))
    ]
    return pd.concat([counts, pd.DataFrame(chapter_rows, columns=counts.columns)])


def generate_patterns(rng):
    """Generate 30 constructions of three to five slots, of which 40% are lexical.

    Each class is followed by one of the next two, so that every transition is an association. The
    association search cannot cross a transition that is not one.
    """
    walks = (
        np.cumsum([rng.integers(10), *rng.integers(1, 3, rng.integers(2, 5))]) % 10
        for _ in range(30)
    )
    return {
        tuple(
            f"{TAGS[index].lower()}{rng.integers(30)}x" if rng.random() < 0.4 else TAGS[index]
            for index in walk
        )
        for walk in walks
    }


def write_planted_treebanks(directory):
    """Write planted constructions as English CoNLL-U, and shuffled as German and French text."""
    rng = np.random.default_rng(0)
    patterns = sorted(generate_patterns(rng))

    def sample_token(slot):
        return (
            (f"{slot.lower()}{rng.integers(30)}x", slot)
            if slot in TAGS
            else (slot, slot[:-1].rstrip("0123456789").upper())
        )

    sentences = [
        [
            sample_token(slot)
            for _ in range(6)
            for slot in (
                patterns[rng.integers(len(patterns))] if rng.random() < 0.3 else [rng.choice(TAGS)]
            )
        ]
        for _ in range(8_000)
    ]
    tokens = iter(rng.permutation([token for sentence in sentences for token in sentence]))
    shuffled_sentences = [[next(tokens) for _ in sentence] for sentence in sentences]
    for name, text in (
        ("en_planted-ud-train", sentences),
        ("de_shuffled-ud-train", shuffled_sentences),
    ):
        blocks = (
            "".join(f"{index}\t{form}\t_\t{tag}\n" for index, (form, tag) in enumerate(sentence, 1))
            for sentence in text
        )
        (directory / f"{name}.conllu").write_text("\n".join(blocks))
    words = [" ".join(form for form, _ in sentence[::-1]) for sentence in shuffled_sentences]
    pd.DataFrame({"text": words, "language": "fr"}).to_csv(directory / "untagged.csv", index=False)


def generate_planted_survey():
    """The south has s for the north's t. Vowels vary at random, and one place has two answers."""
    rng = np.random.default_rng(0)
    words = {
        f"{start}-{end}": [
            f"{start}{rng.choice(list('aɛ'), p=[0.8, 0.2])}{'t' if is_north else 's'}ə{end}"
            for is_north in IS_NORTH
        ]
        for start in "bdfhkl"
        for end in "mnrl"
    }
    table = pd.DataFrame(words, PLACES.name.rename(None))
    table.iloc[0, :3] = ["bʘsəm / basəm", "NA", ""]
    table.iloc[3:, -1] = ""
    return table


def write_survey(directory, table):
    """Write `table` and `PLACES` into `directory`, and return the build options that name them."""
    table.to_csv(directory / "survey.tsv", sep="\t")
    PLACES.to_csv(directory / "places.csv", index=False)
    return ["--set", "survey=survey.tsv", "--set", "place_table=places.csv"]
