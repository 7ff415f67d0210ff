"""The exception for invalid user input, and suggestions for its messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """An error in the user's files, settings or study. It is displayed without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython and Jupyter display instead of a traceback."""
        return [f"Error: {self}"]


def format_suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a 'Did you mean ...?' sentence with the entry of `choices` closest to `word`."""
    close_matches = get_close_matches(word, list(choices), n=1, cutoff=0)
    return f"Did you mean '{close_matches[0]}'?"
