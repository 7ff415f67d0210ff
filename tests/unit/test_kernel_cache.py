"""A cached kernel is recompiled when a module that it imports changes, and only then."""

import os
import shutil
import subprocess
import sys

from geolect.runtime.paths import PACKAGE_DIRECTORY

HEADER = "from geolect.runtime.jit import compile_kernel as kernel\n"
SCRIPT = "from geolect.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_the_cache_follows_transitive_imports(tmp_path):
    package = tmp_path / "geolect"
    shutil.copytree(PACKAGE_DIRECTORY / "runtime", package / "runtime")
    sources = {
        "__init__.py": "",
        "constants.py": "FACTOR = 2\n",
        "inner.py": f"{HEADER}from geolect.constants import FACTOR\n@kernel\ndef inner(): return FACTOR\n",
        "outer.py": f"{HEADER}from geolect.inner import inner\n@kernel\ndef outer(): return inner() + 1\n",
    }

    def run_kernel(changed_sources):
        for name, source in changed_sources.items():
            (package / name).write_text(source)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", SCRIPT]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment)
        return dict(zip(["result", "cache_hits"], map(int, output.split()), strict=True))

    assert run_kernel(sources) == {"result": 3, "cache_hits": 0}
    assert run_kernel({"unrelated.py": "FACTOR = 9\n"}) == {"result": 3, "cache_hits": 1}
    assert run_kernel({"constants.py": "FACTOR = 5\n"}) == {"result": 6, "cache_hits": 0}
