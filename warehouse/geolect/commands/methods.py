"""The sections of docs/methods.md that apply to a study, as HTML for the report."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from geolect.runtime.paths import DEFAULT_PROJECT_DIRECTORY

_SECTION = re.compile(r"^(#{2,3})( .*\n)(?:<!-- report: (.*) -->\n)?((?:(?!##).*\n)*)", re.M)
_SETTING_LINK = re.compile(r'<a href="settings.md"><code>(\w+)</code></a>')
_LINK = re.compile(r"<a [^>]*>(.*?)</a>", re.S)
_REFERENCE = re.compile(r"^- ((\w+), .*?\((\w+).*)", re.M)  # the entry, first author and year


def render_methods(
    context: Mapping[str, Any], format_value: Callable[[Any], str]
) -> tuple[Markup, list[str]]:
    """Return the sections whose `report:` condition holds in `context`, and the works they cite.

    A link to a setting becomes its value in `context["settings"]`, formatted by `format_value`.
    """
    source = (DEFAULT_PROJECT_DIRECTORY / "docs/methods.md").read_text("utf-8")
    body, bibliography = source.split("## References\n")
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    markdown, is_parent_included = "", False
    for level, title, condition, text in _SECTION.findall(body):
        is_included = bool(condition) and (level == "##" or is_parent_included)
        if is_included := is_included and bool(environment.compile_expression(condition)(context)):
            markdown += f"#{level}{title}{text}"
        if level == "##":
            is_parent_included = is_included

    def format_setting(link: re.Match[str]) -> str:
        value = format_value(context["settings"][link[1]])
        return Markup("{} (<code>{}</code>)").format(value, link[1])

    html = MarkdownIt("js-default").render(markdown)
    html = _LINK.sub(r"<em>\1</em> in geolect's manual", _SETTING_LINK.sub(format_setting, html))
    references = [
        entry
        for entry, author, year in _REFERENCE.findall(bibliography)
        if re.search(rf"{author}[^.;)]{{1,60}}{year}", markdown)
    ]
    return Markup(html), references
