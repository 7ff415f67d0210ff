"""The report's selection from docs/methods.md."""

import re

from geolect.commands.methods import render_methods
from geolect.runtime.paths import PROJECT_DIRECTORY
from geolect.settings import get_default_settings

ALL_AREAS = ["words", "variables", "geolocation", "grammar", "varieties", "demographics"]


def render(settings=(), **context):
    defaults = {"areas": [], "is_survey": False, "distance": None, "method": None}
    defaults |= {
        "has_rows": lambda table: True,
        "settings": get_default_settings() | dict(settings),
    }
    return render_methods(defaults | context, str)


def test_only_the_sections_of_the_study_and_their_references_are_included():
    html, references = render(areas=["grammar"])
    assert "<h3>Construction grammar" in html and "<table>" in html
    assert "Stability" not in html and "Hot spots" not in html
    assert [reference.split(",")[0] for reference in references] == ["Dunn", "Ellis"]


def test_a_survey_has_no_section_on_running_text():
    html, _ = render(areas=["variables"], is_survey=True, distance="levenshtein", method="items")
    assert "medoids" in html and "Heeringa" in html and "multidimensional" in html
    assert "tokeniser" not in html and "variable_words" not in html and "Doc2Vec" not in html


def test_settings_are_filled_in_as_text():
    settings = {"variable_words": 1234, "compare_by": "<b>{{ 1 }}*age*"}
    html, _ = render(settings, areas=["variables"])
    assert "at most 1234 (<code>variable_words</code>) words" in html
    assert "&lt;b&gt;{{ 1 }}*age*" in html


def test_every_reference_is_cited_and_no_link_or_comment_remains():
    cited = set()
    for method in ("counts", "doc2vec"):
        html, references = render(areas=ALL_AREAS, distance="levenshtein", method=method)
        assert "href" not in html and "!--" not in html
        cited.update(references)
    source = (PROJECT_DIRECTORY / "docs/methods.md").read_text("utf-8")
    assert cited == set(re.findall(r"^- (.*)", source.split("## References")[1], re.M))
