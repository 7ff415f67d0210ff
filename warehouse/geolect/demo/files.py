"""Write the demo's input files to the cache directory, where they are read as normal inputs."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import shapely

from geolect.demo.counts import generate_demo_counts
from geolect.demo.posts import VARIANTS, generate_demo_posts, load_demo_towns
from geolect.runtime.paths import compute_sha256, ensure_cached_file
from geolect.settings import Settings


def build_demo_settings(settings: Settings) -> dict[str, Any]:
    """Create any missing demo files and return the setting overrides that select them."""
    source_hash = "".join(
        compute_sha256(path)[:4] for path in sorted(Path(__file__).parent.glob("*.py"))
    )

    def ensure_file(name: str, write_file: Callable[[Path], object]) -> str:
        return str(ensure_cached_file(f"demo-{source_hash}-{settings.seed}/{name}", write_file))

    def ensure_table(name: str, generate_table: Callable[..., pd.DataFrame]) -> str:
        return ensure_file(
            name, lambda path: generate_table(seed=settings.seed).to_csv(path, index=False)
        )

    variants = {name: forms.split() for name, forms in VARIANTS.items()}
    return {
        "corpus": [ensure_table("synthetic_posts.csv", generate_demo_posts)],
        "columns": {},
        "language_counts": [ensure_table("synthetic_counts.csv", generate_demo_counts)],
        "count_columns": {},
        "doc2vec_geolocator": "doc2vec" in settings.embedding_methods,
        "compare_by": settings.compare_by or "age",
        "variant_sets": settings.variant_sets or variants,
        "gold_regions": settings.gold_regions
        or ensure_file("planted_regions.geojson", _write_gold_regions),
    }


def _write_gold_regions(path: Path) -> None:
    features = [
        {
            "type": "Feature",
            "properties": {"name": region},
            "geometry": shapely.geometry.mapping(
                shapely.multipoints(region_towns[["longitude", "latitude"]].to_numpy()).buffer(0.05)
            ),
        }
        for region, region_towns in load_demo_towns().groupby("region")
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
