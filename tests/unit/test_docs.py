import re

from doc_pages import PAGES


def test_relative_link_targets_exist():
    for page in PAGES:
        prose = re.sub(r"`[^`\n]+`", "", page.read_text())
        for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
            assert (page.parent / target).exists(), (page.name, target)
