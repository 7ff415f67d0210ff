"""Benchmark how geolocator training scales, and `locate` against scikit-learn's n-gram transform."""

from dataclasses import replace

import pyarrow as pa
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.corpora import DOCUMENT_WORDS, generate_batches
from benchmarks.measure import measure_call
from geolect.geolocation.geolocator import Geolocator
from geolect.geolocation.training import train_geolocator
from geolect.text.familiarity import fit_familiarity
from geolect.text.terms import count_terms


def _train_model(posts: pa.Table) -> Geolocator:
    rows = posts.select(["place", "latitude", "longitude", "author"]).to_pandas()
    rows = rows.assign(place_id=rows.author // 1000, name=rows.place, unit=rows.author)
    model = train_geolocator(count_terms(posts["text"]), rows, seed=0).model
    return replace(model, familiarity=fit_familiarity(posts["text"], rows.unit.to_numpy()))


def main() -> None:
    """Print the benchmark results."""
    posts = pa.concat_tables(generate_batches(205_000 * DOCUMENT_WORDS, batch_words=1_000_000))
    _train_model(posts[:500])  # compiles the kernels
    for size in (20_000, 60_000, 200_000):
        cost = measure_call(lambda size=size: _train_model(posts[:size]))  # type: ignore[misc]
        print(f"training on {size:,} documents: {cost.seconds:.1f} s, {cost.peak_gb:.1f} GB")
    texts = posts["text"][-5_000:].to_pylist()
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), min_df=2).fit(
        posts["text"][:5_000].to_pylist()
    )
    geolect_cost = measure_call(lambda: cost.result.locate(texts))
    baseline_cost = measure_call(lambda: vectorizer.transform(texts))
    print(
        f"locate on {len(texts):,} texts: {geolect_cost.seconds:.2f} s, TfidfVectorizer.transform "
        f"{baseline_cost.seconds:.2f} s, ratio {baseline_cost.seconds / geolect_cost.seconds:.1f}"
    )


if __name__ == "__main__":
    main()
