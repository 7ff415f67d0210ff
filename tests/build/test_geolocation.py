import numpy as np
import pandas as pd
import pytest

import geolect as api
from geolect.demo.posts import generate_demo_posts, load_demo_towns
from geolect.errors import InputError
from geolect.geography.sphere import compute_distance_km, convert_to_cartesian
from support import NORTHERN_TEXT, SWISS_TEXT, query_frame, query_scalar, read_output, run_geolect

SPLIT_FROM_CLAUSE = "from documents join intermediate.int_geolocation_split using (document_id)"
LEAKED_AUTHORS_QUERY = (
    f"select author {SPLIT_FROM_CLAUSE} group by author having count(distinct is_test) > 1"
)


@pytest.fixture(scope="module")
def model(demo):
    return api.load_geolocator(demo)


def get_planted_regions(predictions):
    return list(predictions.place.map(load_demo_towns().set_index("place").region))


def test_planted_words_determine_the_location_and_are_reported(model):
    predictions = model.locate([SWISS_TEXT, NORTHERN_TEXT, "es ist warm " * 17_000 + SWISS_TEXT])
    assert get_planted_regions(predictions) == ["switzerland", "north", "switzerland"]
    assert {"grüezi", "weggli", "nöd", "huere"} <= set(predictions.words[0].split())
    probabilities, words = model.explain(SWISS_TEXT)
    assert probabilities.probability.sum() == pytest.approx(1, abs=1e-4)
    assert list(words.word[:4]) == predictions.words[0].split()[:4]


def test_the_radius_covers_80_percent_of_true_locations_on_new_text(model):
    posts = generate_demo_posts(seed=5)[::3]
    predictions = model.locate(posts.text)
    errors = compute_distance_km(
        *(convert_to_cartesian(table.latitude, table.longitude) for table in (predictions, posts))
    )
    assert 0.75 <= (errors <= predictions.radius_km).mean() <= 0.85


def test_empty_and_unknown_text_keep_their_rows(demo):
    predictions = api.locate(demo, ["", None, "😂 123", "привет мир", SWISS_TEXT])
    assert list(predictions.status) == ["empty", "empty", "empty", "unknown", "located"]
    assert list(predictions.latitude.isna()) == [True] * 4 + [False]
    assert len(api.locate(demo, [])) == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", f"{SWISS_TEXT}\n\n{NORTHERN_TEXT}\n"),
        ("one.csv", f"Text\nJa, {SWISS_TEXT}\n\n{NORTHERN_TEXT}\n\n"),
        ("two.csv", f"id;body\n1;{SWISS_TEXT}\n2;\n;\n3;{NORTHERN_TEXT}\n"),
        ("rows.jsonl", f'{{"text": "{SWISS_TEXT}"}}\nbroken\n{{"text": "{NORTHERN_TEXT}"}}\n'),
    ],
    ids=lambda parameter: parameter[:10],
)
def test_the_command_prints_a_row_per_input_row(demo, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    predictions = read_output("locate", "--db", demo, tmp_path / name)
    assert list(predictions)[:4] == ["latitude", "longitude", "place", "radius_km"]
    assert get_planted_regions(predictions)[::2] == ["switzerland", "north"]
    assert len(predictions) == 3 and predictions.status[1] != "located"


def test_scores_of_all_four_models_on_other_authors(demo):
    scores = query_frame(demo, "from geolocation_scores").set_index("model")
    assert set(scores.index) == {"recommended", "bag_of_words", "doc2vec", "most_frequent"}
    assert scores.median_km.idxmin() == "recommended"
    assert scores.is_better_than_guessing["recommended"]
    assert set(scores.held_out_by) == {"authors"}
    assert not query_scalar(demo, f"select count(*) from ({LEAKED_AUTHORS_QUERY})")


def test_dated_countries_with_a_bot_and_no_signal(tmp_path):
    rng = np.random.default_rng(0)
    posts = generate_demo_posts(seed=0)[["text", "posted_at"]].drop_duplicates("text")[:3000]
    posts["country"] = rng.choice(["DE", "AT", "CH"], len(posts))
    posts["author"] = [f"a{index}" for index in range(len(posts))]
    posts.loc[posts.index[::10], ["author", "country"]] = "regular", "AT"
    bot = posts.assign(
        author="bot", country="CH", text=[f"Wind {index} kmh" for index in range(3000)]
    )
    pd.concat([posts, bot]).to_csv(tmp_path / "posts.csv", index=False)
    summary = run_geolect("build", "posts.csv", "--only", "geolocation", cwd=tmp_path)
    db = tmp_path / "geolect.duckdb"
    assert "no better than guessing: the right country" in " ".join(summary.split())
    scores = query_frame(db, "from geolocation_scores")
    assert set(scores.held_out_by) == {"latest period"} and "doc2vec" not in set(scores.model)
    assert not query_scalar(db, f"select count(*) from ({LEAKED_AUTHORS_QUERY})")
    assert query_scalar(
        db,
        f"select max(posted_at) filter (not is_test) < min(posted_at) filter (is_test) {SPLIT_FROM_CLAUSE}",
    )
    prediction = api.locate(db, posts.text.iloc[1]).iloc[0]
    assert 0.3 < prediction.probability < 0.5 and pd.isna(prediction.radius_km)


def test_predictions_keep_the_index_of_a_pandas_series(model):
    texts = pd.Series([SWISS_TEXT, NORTHERN_TEXT], index=[7, 3])
    assert list(model.locate(texts).index) == [7, 3]
    for invalid_input in (texts.to_frame(), [SWISS_TEXT.split()]):
        with pytest.raises(InputError):
            model.locate(invalid_input)
