import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score, homogeneity_completeness_v_measure

from geolect.dialects import clusters
from geolect.dialects.continuum import compute_colors
from geolect.dialects.counts import build_ngram_matrix, embed_counts
from geolect.dialects.doc2vec import train_doc2vec
from geolect.dialects.halves import FOLD_COUNT, HalfEmbedding, split_into_halves
from geolect.dialects.preprocessing import fit_preprocessor
from geolect.dialects.regions import compute_v_measure
from geolect.dialects.retrofit import retrofit_vectors
from geolect.dialects.stability import build_stability_tables
from geolect.geography.neighbours import build_neighbour_graph
from geolect.geography.sphere import compute_place_points
from geolect.runtime.tables import unpack_table
from geolect.stats.kmeans import fit_kmeans

SEEDS = st.integers(0, 1000)
WORDS = pa.array(
    ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefghij"), (300, 5))]
)


def make_random_places(place_count, rng):
    coordinates = {
        "latitude": rng.uniform(46, 50, place_count),
        "longitude": rng.uniform(6, 12, place_count),
    }
    return pd.DataFrame({"place_id": np.arange(place_count), **coordinates})


def sample_counts(position, sizes, rng):
    """Sample word counts whose rates are interpolated between two profiles by `position`."""
    profiles = np.exp(np.random.default_rng(1).normal(0, 0.7, (2, len(WORDS)))) / np.arange(5, 305)
    rates = np.outer(1 - position, profiles[0]) + np.outer(position, profiles[1])
    counts = rng.poisson(rates / rates.sum(axis=1, keepdims=True) * np.reshape(sizes, (-1, 1)))
    return sparse.csr_array(counts.astype(np.float32))


def test_counts_find_dialect_and_not_the_size_of_places():
    rng = np.random.default_rng(0)
    dialect, sizes = np.arange(80) % 2, np.repeat([150, 20_000], 40)
    embedding = embed_counts(
        sample_counts(dialect, sizes, rng), build_ngram_matrix(WORDS), dimensions=10
    )
    vectors = embedding.place_vectors
    assert adjusted_rand_score(dialect, vectors[:, 0] > 0) == 1
    assert (
        np.abs(np.corrcoef(vectors.T, np.log(sizes))[-1, :-1] * vectors.std(0)).max()
        < 0.3 * vectors[:, 0].std()
    )


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=40))
def test_agreement_equals_scikit_learns(pairs):
    gold, labels = zip(*pairs, strict=True)
    assert compute_v_measure(gold, labels) == pytest.approx(
        homogeneity_completeness_v_measure(gold, labels), abs=1e-9
    )


@given(SEEDS)
def test_retrofitting_equals_the_papers_update(seed):
    rng = np.random.default_rng(seed)
    vectors, regions = rng.normal(size=(9, 3)), rng.choice(["a", "b", "c", None], 9)
    current = vectors.copy()
    for _ in range(10):
        before = current.copy()
        for i, region in enumerate(regions):
            if neighbours := [j for j in range(9) if j != i and region and regions[j] == region]:
                current[i] = 0.3 * vectors[i] + 0.7 * before[neighbours].mean(axis=0)
    assert retrofit_vectors(vectors, pd.Series(regions), alpha=0.3) == pytest.approx(current)


@given(SEEDS)
def test_cuts_of_one_tree_equal_separate_clusterings(seed):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(25, 4))
    graph = build_neighbour_graph(compute_place_points(make_random_places(25, rng)))
    unconstrained_maps, constrained_maps = (
        clusters.cluster_ward(vectors, range(2, 8), connectivity) for connectivity in (None, graph)
    )
    for k in (2, 5, 7):
        assert (
            adjusted_rand_score(unconstrained_maps[k], fcluster(ward(vectors), k, "maxclust")) == 1
        )
        expected_labels = AgglomerativeClustering(k, connectivity=graph).fit_predict(vectors)
        assert adjusted_rand_score(constrained_maps[k], expected_labels) == 1
    renumbered_maps = clusters.match_labels_across_k(constrained_maps)
    for k in range(3, 8):
        assert set(renumbered_maps[k][renumbered_maps[k] != renumbered_maps[k - 1]]) == {k - 1}
    refined_labels = clusters.refine_clusterings(vectors, constrained_maps, graph)
    assert all(len(set(labels)) == k for k, labels in refined_labels.items())


@given(SEEDS, st.integers(2, 6))
def test_kmeans_equals_scikit_learns(seed, k):
    vectors = np.random.default_rng(seed).normal(1000, 1, (200, 3)).astype(np.float32)
    expected = KMeans(k, init=vectors[:k], tol=0).fit_predict(vectors.astype(float))
    assert (fit_kmeans(vectors, vectors[:k]) == expected).all()


def test_refinement_reassigns_a_misclassified_border_place():
    places = make_random_places(60, np.random.default_rng(0)).sort_values("longitude")
    true_labels = (np.arange(60) >= 30).astype(int)
    initial_labels = (np.arange(60) >= 33).astype(int)
    graph = build_neighbour_graph(compute_place_points(places))
    assert (
        clusters.refine_clusterings(true_labels[:, None], {2: initial_labels}, graph)[2]
        == true_labels
    ).all()


def test_colours_span_zero_to_one_and_follow_similarity():
    vectors = np.repeat(np.eye(3, 6) - 0.5, 5, axis=0) + np.random.default_rng(0).normal(
        0, 0.01, (15, 6)
    )
    colors = compute_colors(vectors, seed=0)
    assert (colors.min(axis=0), colors.max(axis=0)) == (
        pytest.approx([0] * 3),
        pytest.approx([1] * 3),
    )
    assert np.abs(colors[0] - colors[1]).max() < 0.1 < np.abs(colors[0] - colors[5]).max()


def test_preparation():
    texts = [["die", "häuser", "in", "bern"], ["häusern", "häuser", "hauser"]]
    prepare = fit_preprocessor(texts, language="de", place_names=["bern"])
    assert [prepare(text) for text in texts] == [["häuser"], ["häuser", "häuser", "hauser"]]


def test_doc2vec_trains_on_the_end_of_a_long_document():
    rng = np.random.default_rng(0)
    words = np.array(WORDS)

    def generate_text(dialect):
        return " ".join(
            [*rng.choice(words[:100], 45_000), *rng.choice(words[100 + dialect :: 2], 5_000)]
        )

    dialects = np.arange(8) % 2
    documents = pd.DataFrame(
        {"place_id": range(8), "language": None, "words": map(generate_text, dialects)}
    )
    model, _ = train_doc2vec(documents, place_names=[], seed=0)
    vectors = np.stack([model.dv[str(place)] for place in range(8)])
    assert adjusted_rand_score(clusters.cluster_ward(vectors, range(2, 3))[2], dialects) == 1


def compute_stability(folds, places):
    def embed_places(counts):
        return embed_counts(counts, build_ngram_matrix(WORDS), dimensions=20).place_vectors

    vectors = embed_places(sum(folds[fold::FOLD_COUNT] for fold in range(FOLD_COUNT)))
    halves = [
        HalfEmbedding(embed_places(half), half.sum(axis=1) > 0)
        for half in split_into_halves(folds, split_count=4, seed=0)
    ]
    regions = clusters.cluster_ward_refined(
        vectors, range(2, 5), build_neighbour_graph(compute_place_points(places))
    )
    result = build_stability_tables([vectors], halves, places, regions, seed=0)
    stability_by_k, *other_tables = (
        unpack_table(result, name).to_pandas() for name in ("stability", "firmness", "gradient")
    )
    return stability_by_k.set_index("k"), *other_tables


@given(st.lists(st.integers(1, FOLD_COUNT), min_size=1, max_size=9), SEEDS)
def test_halves_partition_the_speakers(speaker_counts, seed):
    has_text = (np.arange(FOLD_COUNT) < np.array(speaker_counts)[:, None]).ravel()
    folds = sparse.csr_array(np.diag(has_text).astype(np.float32))  # one unique word per speaker
    halves = split_into_halves(folds, split_count=3, seed=seed)
    for first_half, second_half in zip(halves[::2], halves[1::2], strict=True):
        assert list((first_half + second_half).sum(axis=0)) == list(has_text)
        assert np.abs(first_half.sum(axis=1) - second_half.sum(axis=1)).max() <= 1


@pytest.mark.parametrize("has_regions", [True, False])
def test_with_one_speaker_a_place_only_regions_agree_and_not_idiolects(has_regions):
    rng = np.random.default_rng(0)
    places = make_random_places(120, rng)
    position = (places.longitude > 9) * 1.0 if has_regions else rng.integers(2, size=120)
    sizes = np.tile([2000] + [0] * (FOLD_COUNT - 1), 120)
    stability_by_k, _, gradient = compute_stability(
        sample_counts(np.repeat(position, FOLD_COUNT), sizes, rng), places
    )
    assert (stability_by_k.agreement[2] >= 0.5) == (gradient.z_score[0] >= 3) == has_regions


def test_a_language_island_joins_the_region_of_its_dialect():
    rng = np.random.default_rng(0)
    places = make_random_places(200, rng)
    is_island = np.hypot(places.latitude - 48, places.longitude - 7.2) < 0.4
    dialect = ((places.longitude > 9) | is_island).to_numpy()
    counts = sample_counts(dialect * 1.0, 2000, rng)
    vectors = embed_counts(counts, build_ngram_matrix(WORDS), dimensions=20).place_vectors
    maps = clusters.cluster_ward_refined(
        vectors, range(2, 3), build_neighbour_graph(compute_place_points(places))
    )
    assert is_island.sum() >= 3 and adjusted_rand_score(dialect, maps[2]) == 1


@pytest.mark.parametrize("shape", ["step", "slope", "flat"])
@pytest.mark.parametrize("seed", [0, 1])
def test_stability_distinguishes_regions_from_a_continuum_and_from_noise(shape, seed):
    rng = np.random.default_rng(seed)
    places = make_random_places(120, rng)
    east = (places.longitude.to_numpy() - 6) / 6
    position = {"step": east > 0.5, "slope": east, "flat": east * 0}[shape] * 1.0
    folds = sample_counts(position.repeat(FOLD_COUNT), 300, rng)
    stability_by_k, place_stability, gradient = compute_stability(folds, places)
    assert (gradient.z_score[0] >= 4) == (shape != "flat")
    assert (stability_by_k.agreement[2] - stability_by_k.chance_agreement[2] >= 0.2) == (
        shape != "flat"
    )
    if shape != "flat":
        assert (stability_by_k.border_sharpness[2] >= 0.6) == (shape == "step")
    if shape == "step":
        assert stability_by_k.weakest_overlap[2] == 1 and stability_by_k.weakest_overlap[3] < 0.6
        assert place_stability[place_stability.k == 2].firmness.min() == 1
