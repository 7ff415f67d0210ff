"""Map the columns of a table to roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from geolect.errors import InputError, format_suggestion
from geolect.text.names import fold_name

ColumnSpec = Mapping[str, str | None] | Sequence[str | None]
CONFIDENT_HEADER_SCORE = (True, 2)  # all required roles, and at least two roles in total


@lru_cache(maxsize=4096)
def normalise_header(header: str) -> str:
    """Return `header` without case, whitespace or punctuation, for comparison."""
    return fold_name(header[:100]).replace(" ", "")


@dataclass(frozen=True, eq=False)
class Layout:
    """The expected columns of a table.

    `headers` lists each role's default headers in priority order. `columns` is the user's override:
    a mapping from role to header (null disables the role), or the ordered roles of a file without a
    header.
    """

    headers: Mapping[str, Sequence[str]]
    required: Sequence[str]
    columns: ColumnSpec = field(default_factory=dict)
    encoding: str | None = None
    keeps_empty_texts: bool = False  # whether a blank line is a row in a one-column table
    setting: str | None = "columns"  # the setting that configures this table's columns

    def __post_init__(self) -> None:
        for role in self.user_headers:
            if role not in self.headers:
                hint = format_suggestion(role, self.headers)
                raise InputError(
                    f"Setting {self.setting} names '{role}', which is not a role. {hint}"
                )

    @property
    def user_column_names(self) -> list[str] | None:
        """The user's column names for a file without a header."""
        if isinstance(self.columns, Mapping) or not self.columns:
            return None
        return [name or "" for name in self.columns]

    @property
    def user_headers(self) -> Mapping[str, str | None]:
        """The headers that the user has assigned to roles."""
        return self.columns if isinstance(self.columns, Mapping) else {}

    def find_role_indices(self, names: Sequence[str]) -> dict[str, int]:
        """Return the index in `names` of each role that is present."""
        return dict(self._match_headers(tuple(names)))

    def get_default_roles(self, name: str) -> list[str]:
        """Return the roles for which `name` is a default header, regardless of `columns`."""
        return self._default_roles.get(normalise_header(name), [])

    @cached_property
    def _default_roles(self) -> dict[str, list[str]]:
        default_roles: dict[str, list[str]] = {}
        for role, headers in self.headers.items():
            for header in (role, *headers):
                default_roles.setdefault(normalise_header(header), []).append(role)
        return default_roles

    @lru_cache(maxsize=64)  # noqa: B019 (the files of a corpus usually share one header)
    def _match_headers(self, names: tuple[str, ...]) -> dict[str, int]:
        role_indices: dict[str, int] = {}
        indexed_keys = enumerate(map(normalise_header, names))
        for _, role, index in sorted(
            (*candidate, index)
            for index, key in indexed_keys
            for candidate in self._candidate_roles.get(key, ())
        ):
            if role not in role_indices and (
                role in self.user_headers or index not in role_indices.values()
            ):
                role_indices[role] = index
        return role_indices

    @cached_property
    def _candidate_roles(self) -> dict[str, list[tuple[int, str]]]:
        """A mapping from normalised header to the `(rank, role)` pairs that it can match."""
        roles = [role for role in self.headers if role not in self.user_headers]
        default_headers = [(role, name) for role in roles for name in (role, *self.headers[role])]
        candidates: dict[str, list[tuple[int, str]]] = {}
        for rank, (role, name) in enumerate([*self.user_headers.items(), *default_headers]):
            candidates.setdefault(normalise_header(name or ""), []).extend(
                [(rank, role)] if name else []
            )
        return candidates

    def score_header(self, names: Sequence[str]) -> tuple[bool, int]:
        """Score `names` as a header row: (has all required roles, number of roles matched)."""
        role_indices = self.find_role_indices(names)
        return all(role in role_indices for role in self.required), len(role_indices)

    def require_role_indices(self, names: Sequence[str]) -> dict[str, int]:
        """Return the index in `names` of each role that is present.

        Raise `InputError` if a required or user-assigned role is missing, or if a role is
        ambiguous.
        """
        role_indices = self.find_role_indices(names)
        for role in [*filter(self.user_headers.get, self.user_headers), *self.required]:
            if role not in role_indices:
                header_preview = ", ".join(repr(name[:30]) for name in names[:24])
                hint = (
                    f" Name the column, as in --set '{self.setting}={{{role}: my_header}}', or list the "
                    "roles of a file without a header, as in [latitude, longitude, text]."
                )
                requested_header = (
                    f" '{self.user_headers[role]}'" if self.user_headers.get(role) else ""
                )
                if role == "text" and "item" in self.headers:
                    hint += " For a table of places by items, use --set survey=FILE."
                hint *= bool(self.setting) and not requested_header
                raise InputError(
                    f"it has no column{requested_header} for {role}. It has: {header_preview}.{hint}"
                )
        casefolded_names = [name.casefold() for name in names]
        for name in (
            names[index]
            for index in role_indices.values()
            if casefolded_names.count(casefolded_names[index]) > 1
        ):
            raise InputError(f"it has two columns named '{name}'. Rename one.")
        if "text" in role_indices and "text" not in [
            *self.user_headers,
            normalise_header(names[role_indices["text"]]),
        ]:
            text_headers = set(map(normalise_header, self.headers["text"])) - {"selftext"}
            text_header = names[role_indices["text"]]
            for alternative_header in (
                name
                for name in names
                if name != text_header and normalise_header(name) in text_headers
            ):
                raise InputError(
                    f"its text may be in '{text_header}' or in '{alternative_header}'. Say which, as in "
                    f"--set 'columns={{text: {alternative_header}}}'."
                )
        return role_indices
