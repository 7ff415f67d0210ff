"""The documentation's pages and helpers that extract their code blocks."""

import re
import shlex

from geolect.runtime.paths import PROJECT_DIRECTORY

PAGES = [PROJECT_DIRECTORY / "README.md", *sorted(PROJECT_DIRECTORY.glob("docs/*.md"))]


def extract_code_blocks(language, pages=PAGES):
    return [
        code
        for page in pages
        for code in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    ]


def extract_commands(pages=PAGES):
    lines = "".join(extract_code_blocks("sh", pages)).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("geolect ")]
