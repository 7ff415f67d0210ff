"""Runs the app's pages without a browser. As a script, it runs them on ./geolect.duckdb."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from geolect.runtime.paths import PROJECT_DIRECTORY

APP_DIRECTORY = PROJECT_DIRECTORY / "app"
PAGE_NAMES = sorted(path.stem for path in APP_DIRECTORY.glob("views/[a-z]*.py"))


@contextmanager
def open_app(db):
    """Yield an `AppTest` of the app on the study `db`."""
    with (
        patch.dict(os.environ, GEOLECT_DB=str(db)),
        patch.object(sys, "path", [str(APP_DIRECTORY), *sys.path]),
    ):
        # AppTest replaces the module __main__, which worker processes of later builds would import.
        main_module = sys.modules["__main__"]
        try:
            yield AppTest.from_file(str(APP_DIRECTORY / "main.py"), default_timeout=300).run()
        finally:
            sys.modules["__main__"] = main_module


def get_page_text(app):
    """Return the text of the current page's headings, paragraphs and tables."""
    texts = [
        str(getattr(element.proto, "body", "")) for element in app.main if element.proto is not None
    ]
    return "\n".join([*texts, *(table.value.to_csv() for table in app.dataframe)])


def render_pages(app, page_names=PAGE_NAMES):
    """Run each page, fail if it raises, and return the texts by page name."""
    texts = {}
    for name in page_names:
        assert not app.switch_page(f"views/{name}.py").run().exception, name
        texts[name] = get_page_text(app)
    return texts


if __name__ == "__main__":
    with open_app(Path("geolect.duckdb").absolute()) as app_test:
        print(APP_DIRECTORY, *render_pages(app_test))
