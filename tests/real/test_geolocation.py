import numpy as np
import pandas as pd
import pytest

import geolect as api
from geolect.geography.sphere import compute_distance_km, convert_to_cartesian
from support import query_frame, read_output


def test_swiss_jodels_test_file(jodel, data_directory):
    file = data_directory / "corpora/jodel_ch_test.tsv"
    predictions = read_output("locate", "--db", jodel, file)
    true_locations = pd.read_csv(file, sep="\t", quoting=3, header=None)
    errors = compute_distance_km(
        convert_to_cartesian(predictions.latitude, predictions.longitude),
        convert_to_cartesian(true_locations[0], true_locations[1]),
    )
    assert (predictions.status == "located").mean() >= 0.97
    errors = np.where(predictions.status == "located", errors, np.inf)
    assert np.median(errors) <= 20 and errors[np.isfinite(errors)].mean() <= 31
    assert 0.75 <= (errors <= predictions.radius_km).mean() <= 0.85


def test_wenker_beats_the_bag_of_words(wenker):
    scores = query_frame(wenker, "from geolocation_scores").set_index("model")
    assert scores.median_km["recommended"] <= 0.85 * scores.median_km["bag_of_words"]
    assert 0.75 <= scores.radius_coverage["recommended"] <= 0.85


@pytest.mark.parametrize("language", ["en", "es", "fr", "pt"])
def test_foreign_sentences_are_declined(wenker, jodel, data_directory, language):
    file = max(data_directory.glob(f"upstream/UniversalDependencies/*/*/{language}_*.conllu"))
    lines = [line[9:] for line in file.read_text().splitlines() if line.startswith("# text = ")]
    sentences = [line for line in lines if len(line.split()) >= 5]
    for db in (wenker, jodel):
        assert (api.locate(db, sentences).status == "unknown").mean() >= 0.9
