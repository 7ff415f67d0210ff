"""Finds the case modules of this package."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType


def find_case_modules() -> dict[str, ModuleType]:
    """Return the modules that define `measure_calibration`, by name."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {
        name: importlib.import_module(f"{__package__}.{name}")
        for name in sorted(names)
        if not name.startswith("_")
    }
    return {
        name: module for name, module in modules.items() if hasattr(module, "measure_calibration")
    }
