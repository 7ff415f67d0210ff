"""pyproject.toml declares every imported package and the supported Python versions."""

import ast
import runpy
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from scripts.build_at_min_versions import pin_min_version

from geolect.runtime.paths import PROJECT_DIRECTORY

METADATA = tomllib.loads((PROJECT_DIRECTORY / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = METADATA["optional-dependencies"]
RUNTIME_REQUIREMENTS = METADATA["dependencies"] + EXTRAS["dask"]


def iter_imported_modules(directories):
    for directory in directories:
        for path in (PROJECT_DIRECTORY / directory).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.split(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("directories", "requirements"),
    [
        (["warehouse", "app", "models", "python_models"], RUNTIME_REQUIREMENTS),
        (["scripts", "benchmarks"], RUNTIME_REQUIREMENTS + EXTRAS["dev"]),
    ],
    ids=["product", "tools"],
)
def test_every_imported_package_is_declared(directories, requirements):
    declared_packages = {canonicalize_name(Requirement(line).name) for line in requirements}
    providers = packages_distributions()
    first_party_modules = {
        "geolect",
        "scripts",
        "benchmarks",
        *(path.stem for path in PROJECT_DIRECTORY.glob("app/*")),
    }
    third_party_modules = (
        set(iter_imported_modules(directories)) - sys.stdlib_module_names - first_party_modules
    )
    assert third_party_modules
    assert not {
        module
        for module in third_party_modules
        if declared_packages.isdisjoint(map(canonicalize_name, providers.get(module, [])))
    }


@pytest.mark.parametrize("line", RUNTIME_REQUIREMENTS)
def test_a_dependency_has_a_lower_bound_and_a_constraint_within_its_range(line):
    requirement = Requirement(line)
    pins = dict(
        pin.split("==") for pin in (PROJECT_DIRECTORY / "constraints.txt").read_text().split()
    )
    assert pin_min_version(line).split("==")[1] in requirement.specifier
    assert pins[canonicalize_name(requirement.name)] in requirement.specifier


@pytest.mark.parametrize("minor", range(9, 16))
def test_make_rejects_the_same_python_versions_as_pip(minor, monkeypatch):
    script = str(PROJECT_DIRECTORY / "scripts/check_python.py")
    monkeypatch.setattr(sys, "version_info", (3, minor, 0))
    if f"3.{minor}" in SpecifierSet(METADATA["requires-python"]):
        assert runpy.run_path(script)["minor"] == minor
    else:
        with pytest.raises(
            SystemExit, match=rf"needs Python 3\.11 to 3\.13, but .* is 3\.{minor}\."
        ):
            runpy.run_path(script)
