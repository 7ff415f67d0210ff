"""Rewrite transcribers' comments in square brackets, which the tokeniser excludes from words."""

import re

_PARENTHESES_REGEX = re.compile(r"\(\((.{0,200}?)\)\)|(?<!\w)\(([^()]{0,200})\)(?!\w)")


def format_annotation(description: str) -> str:
    """Return `description` in one pair of square brackets."""
    return f"[{' '.join(re.sub(r'[][]', ' ', description).split())}]"


def bracket_parentheses(text: str) -> str:
    """Return `text` with square brackets for double parentheses, and single ones around words."""
    return _PARENTHESES_REGEX.sub(lambda match: format_annotation(match[1] or match[2] or ""), text)
