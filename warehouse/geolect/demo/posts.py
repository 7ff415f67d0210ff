"""Synthetic posts in real towns, with planted regional words and national constructions.

The east region also has a sound shift, and young authors in all regions adopt the northern
greeting.
"""

import random
import re
from datetime import datetime, timedelta

import pandas as pd

from geolect.geography.gazetteer import load_towns
from geolect.geography.town_names import GeocodeQuery, find_towns

# Each planted region: its country and its towns.
REGIONS = {
    "north": (
        "DE",
        "Hamburg, Kiel, Bremen, Rostock, Lübeck, Hannover, Oldenburg, Schwerin, Flensburg, Lüneburg",
    ),
    "east": (
        "DE",
        "Berlin, Potsdam, Leipzig, Dresden, Chemnitz, Magdeburg, Zwickau, Cottbus, Erfurt, Jena",
    ),
    "west": (
        "DE",
        "Köln, Düsseldorf, Dortmund, Siegen, Bonn, Aachen, Bielefeld, Koblenz, Trier, Mainz",
    ),
    "south": (
        "DE",
        "München, Stuttgart, Nürnberg, Augsburg, Ulm, Regensburg, Würzburg, Karlsruhe, Tübingen, "
        "Landshut",
    ),
    "austria": (
        "AT",
        "Wien, Graz, Linz, Salzburg, Innsbruck, Klagenfurt, Villach, Wels, Leoben, Steyr",
    ),
    "switzerland": (
        "CH",
        "Zürich, Bern, Basel, Luzern, St. Gallen, Chur, Winterthur, Thun, Aarau, Schwyz",
    ),
}

# One variant for each region, in the order above.
VARIANTS = {
    "greeting": "moin tach hallöchen grüßle servus grüezi",
    "roll": "rundstück schrippe brötchen weckle semmel weggli",
    "not": "nich nüsch nit net ned nöd",
    "chat": "schnacken quatschen schwaden schwätzen plauschen plaudern",
    "look": "kieken gucken luren schauen schaun luege",
    "very": "bannig janz total arg ur huere",
    "bit": "büschen bisken bissken bissle bisserl bitzli",
    "saturday": "sonnabend sonnabend samstag samstag samstag samschtig",
    "potatoes": "tüften knollen erpel grumbeeren erdäpfel härdöpfel",
}

# One phrasing for each of Germany, Austria and Switzerland.
NATIONAL_PHRASES = {
    "there_is": [
        "es gibt hier <adjective>e <things>",
        "da gibts eh <adjective>e <things>",
        "es hat hier <adjective>e <things>",
    ],
    "sat": [
        "ich habe <time> im <room> gesessen",
        "ich bin <time> im <room> gesessen",
        "ich bin <time> im <room> gehockt",
    ],
    "works": [
        "das klappt bis <saturday> schon",
        "das geht sich bis <saturday> aus",
        "das sollte bis <saturday> langen",
    ],
    "holiday": [
        "wir fahren <time> in den urlaub",
        "wir fahren <time> auf urlaub",
        "wir gehen <time> in die ferien",
    ],
}
_COUNTRIES = ["DE", "AT", "CH"]

_SHARED_VOCABULARY = {
    "adjective": "klein groß neu alt schön gut billig frisch ruhig wild bunt laut nett kalt warm "
    "leer voll schwer leicht lang kurz hell langsam schnell",
    "things": "bücher schuhe karten äpfel lampen blumen tassen fahrräder stühle bilder jacken "
    "kerzen taschen pflanzen filme lieder spiele kuchen nudeln tomaten",
    "room": "garten keller büro park zug bus kino hörsaal laden flur hof café wald stadion",
    "time": "heute morgen gestern jetzt bald später abends nachts oft manchmal wieder immer",
    "person": "nachbarin schwester mutter freundin chefin tante ärztin kollegin oma lehrerin",
    "verb": "kaufen suchen holen finden bringen teilen tauschen sammeln zählen bestellen verkaufen",
    "modal": "will muss kann soll darf möchte",
}
_SENTENCE_TEMPLATES = [
    "<greeting> zusammen",
    "<greeting> ihr lieben, wer <modal> <time> <chat>",
    "meine <person> <modal> <time> <adjective>e <things> <verb>",
    "ich <modal> <time> <not> im <room> <chat>",
    "die <things> im <room> sind <very> <adjective>",
    "am <saturday> esse ich ein <roll> mit meiner <person>",
    "wer <modal> mit mir im <room> ein <bit> <chat>",
    "ich <modal> mal nach den <potatoes> <look>",
    "das <roll> war <time> <not> <very> <adjective>",
    "weil meine <person> die <things> <not> <verb> <modal>",
    "<time> <modal> man im <room> <things> und <potatoes> <verb>",
    "es ist ein <bit> zu <adjective> im <room>",
    *(f"<{name}>" for name in NATIONAL_PHRASES),
]
_LOCAL_FORM_RATE = 0.7  # probability of using the local form instead of a random form
_CONSONANT_SHIFT_REGEX = re.compile(r"\b[gG](?=ut|roß|arten|estern|ibt\b|esessen)")  # to j
_GREETING_REGEX = re.compile(VARIANTS["greeting"].replace(" ", "|"), re.IGNORECASE)
_NEW_GREETING_RATE = 0.3
_AUTHORS_PER_TOWN = 6
_POSTS_PER_AUTHOR = 20
_START_DATE = datetime(2020, 1, 1)


def load_demo_towns() -> pd.DataFrame:
    """Return the place, country, region, latitude and longitude of each demo town."""
    town_table = pd.DataFrame(
        (name, country, region)
        for region, (country, names) in REGIONS.items()
        for name in names.split(", ")
    ).set_axis(["place", "country", "region"], axis=1)
    matches = find_towns(list(map(GeocodeQuery, town_table.place, town_table.country)))
    coordinates = load_towns().loc[[match.row for match in matches], ["latitude", "longitude"]]
    return town_table.join(coordinates.reset_index(drop=True))


def _fill_template(template: str, region: str, rng: random.Random) -> str:
    def choose_slot_value(slot: re.Match[str]) -> str:
        if slot[1] in _SHARED_VOCABULARY:
            words = _SHARED_VOCABULARY[slot[1]].split()
            return rng.choices(words, [1 / (rank + 2) for rank in range(len(words))])[0]
        if slot[1] in VARIANTS:
            forms, local_index = VARIANTS[slot[1]].split(), list(REGIONS).index(region)
        else:
            forms, local_index = NATIONAL_PHRASES[slot[1]], _COUNTRIES.index(REGIONS[region][0])
        return _fill_template(
            forms[local_index] if rng.random() < _LOCAL_FORM_RATE else rng.choice(forms),
            region,
            rng,
        )

    return re.sub(r"<(\w+)>", choose_slot_value, template)


def _apply_language_changes(text: str, region: str, age: str, rng: random.Random) -> str:
    if region == "east" and rng.random() < _LOCAL_FORM_RATE:
        text = _CONSONANT_SHIFT_REGEX.sub(lambda letter: "j" if letter[0] == "g" else "J", text)
    if age == "young" and rng.random() < _NEW_GREETING_RATE:
        text = _GREETING_REGEX.sub("Moin", text)
    return text


def generate_demo_posts(*, seed: int) -> pd.DataFrame:
    """Return synthetic posts with the columns of a corpus file."""
    rng, change_rng = random.Random(seed), random.Random(-1 - seed)
    posts = [
        {
            "place": town.place,
            "country": town.country,
            "latitude": town.latitude,
            "longitude": town.longitude,
            "author": f"synthetic-{town.Index}-{author}",
            "posted_at": _START_DATE + timedelta(minutes=rng.randrange(365 * 24 * 60)),
            "language": "de",
            "age": age,
            "text": " ".join(
                _apply_language_changes(
                    _fill_template(sentence, town.region, rng).capitalize(),
                    town.region,
                    age,
                    change_rng,
                )
                + "."
                for sentence in rng.sample(_SENTENCE_TEMPLATES, rng.randint(2, 3))
            ),
        }
        for town in load_demo_towns().itertuples()
        for author, age in enumerate(["old", "young"] * (_AUTHORS_PER_TOWN // 2))
        for _ in range(_POSTS_PER_AUTHOR)
    ]
    return pd.DataFrame(posts)
