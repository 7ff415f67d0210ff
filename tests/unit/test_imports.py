import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from geolect.runtime.import_graph import find_imports
from geolect.runtime.paths import PACKAGE_DIRECTORY

SOURCE_PATHS = sorted(PACKAGE_DIRECTORY.rglob("*.py"))


def get_package(path):
    return path.relative_to(PACKAGE_DIRECTORY).parts[0]


@pytest.fixture(scope="module")
def dependencies():
    imported_packages = defaultdict(set)
    for path in SOURCE_PATHS:
        packages = set(map(get_package, find_imports(path).values()))
        imported_packages[get_package(path)] |= packages - {get_package(path)}
    return imported_packages


def test_packages_have_no_import_cycle(dependencies):
    order = list(TopologicalSorter(dependencies).static_order())  # raises CycleError
    assert order.index("runtime") < order.index("readers") < order.index("corpus")


def test_only_the_entry_points_are_top_level_modules():
    names = {path.stem for path in PACKAGE_DIRECTORY.glob("*.py")}
    assert names == {"__init__", "__main__", "cli", "errors", "settings"}


def test_no_package_imports_from_a_higher_layer(dependencies):
    layers = {"errors.py": 0, "runtime": 0, "stats": 1, "text": 1, "build": 3, "commands": 4}
    layers |= dict.fromkeys(["cli.py", "__main__.py", "__init__.py"], 5)
    for package, imported_packages in dependencies.items():
        for imported_package in imported_packages:
            assert layers.get(imported_package, 2) <= layers.get(package, 2), package


def test_opening_a_study_needs_no_analysis_package(dependencies):
    assert dependencies["study"] <= {
        "errors.py",
        "readers",
        "runtime",
        "settings.py",
        "stats",
        "text",
    }


def test_only_the_build_package_imports_dbt():
    for path in SOURCE_PATHS:
        imports_dbt = re.search(r"^(from|import) dbt", path.read_text(), re.M)
        assert get_package(path) == "build" or not imports_dbt, path
