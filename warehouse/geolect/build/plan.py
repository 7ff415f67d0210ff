"""Which models are stale, and which results are out of date.

A model's fingerprint is a digest of its code, the settings that it declares, and its parents'
fingerprints. A study records the code and the fingerprint that each model was built with.
"""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from geolect.runtime.import_graph import find_reachable


@dataclass(frozen=True)
class Model:
    """A dbt model or seed. The project's models are tracked; user-defined models are not."""

    name: str
    relation: tuple[str, str]  # its schema and table
    area: str | None
    code_digest: str
    parents: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    optional_parents: list[str] = field(default_factory=list)  # included in a view if they exist
    is_tracked: bool = True
    reads_sources: bool = False
    has_comment: bool = False
    modules: list[str] = field(default_factory=list)


class BuildRecord(NamedTuple):
    """The code digest and fingerprint of a model's last build, or None if unknown."""

    code: str | None = None
    fingerprint: str | None = None


Models = dict[str, Model]  # by name, in topological order
BuildRecords = Mapping[str, BuildRecord]
Digests = Mapping[str, str]  # by setting name


def compute_digest(*values: Any) -> str:
    """Return the SHA-256 hex digest of JSON-serialisable `values`."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def update_records(
    models: Models, records: BuildRecords, built_names: Collection[str], digests: Digests
) -> BuildRecords:
    """Return a copy of `records` as it is after building `built_names` in topological order."""
    updated_records = dict(records)
    for name, model in models.items():
        if name in built_names:
            updated_records[name] = _compute_record(
                model, model.code_digest, models, updated_records, digests
            )
    return updated_records


def _compute_record(
    model: Model, code_digest: str | None, models: Models, records: BuildRecords, digests: Digests
) -> BuildRecord:
    parent_fingerprints = {
        name: records.get(name, BuildRecord()).fingerprint
        for name in model.parents
        if models[name].is_tracked
    }
    return BuildRecord(
        code_digest,
        compute_digest(
            code_digest, {name: digests.get(name) for name in model.settings}, parent_fingerprints
        ),
    )


def find_outdated_models(models: Models, records: BuildRecords, digests: Digests) -> set[str]:
    """Return the models that are missing, or whose settings or parents changed since their build.

    A code change alone makes no model outdated, so a study stays valid when geolect is upgraded.
    """
    expected_records: dict[str, BuildRecord] = {}
    for name, model in models.items():
        expected_records[name] = _compute_record(
            model, records.get(name, BuildRecord()).code, models, expected_records, digests
        )
    return {name for name in models if expected_records[name] != records.get(name)}


def plan_build(
    models: Models, records: BuildRecords, digests: Digests, areas: Collection[str]
) -> list[str]:
    """Return the models to build so that `areas` and their dependencies are current.

    The inputs of user-defined models are unknown, so they are always built if their parents are
    current.
    """

    def get_dependencies(name: str) -> list[str]:
        area = models[name].area
        return [
            *models[name].parents,
            *(sibling.name for sibling in models.values() if area and sibling.area == area),
        ]

    required_models = find_reachable(
        (name for name, model in models.items() if model.area in areas), get_dependencies
    )
    expected_records = update_records(models, records, models, digests)
    stale_models: set[str] = set()
    for name, model in models.items():
        has_unknown_inputs = model.reads_sources or not model.is_tracked
        if (
            has_unknown_inputs
            or expected_records[name] != records.get(name)
            or stale_models.intersection(model.parents)
        ):
            stale_models.add(name)
        is_always_built = not model.is_tracked or not (model.area or model.parents)
        if is_always_built and stale_models.intersection(model.parents) <= required_models:
            required_models.add(name)
    selected_models = stale_models & required_models
    selected_models |= {
        name
        for name in required_models
        if selected_models.intersection(models[name].optional_parents)
    }
    return [name for name in models if name in selected_models]
