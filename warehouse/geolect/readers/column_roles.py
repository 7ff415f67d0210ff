"""The reason for each column's role in a table, and the check for columns that compete for a role."""

from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from geolect.errors import InputError
from geolect.readers.context import EXTRA_ROLE, Decision, ReadContext
from geolect.readers.dates import parse_timestamps
from geolect.readers.layout import Layout, normalise_header
from geolect.readers.records import Block
from geolect.readers.values import mask_missing_values
from geolect.text.names import fold_name

# JSON keys may be data, such as user ids, so their number can grow with the number of rows.
MAX_RECORDED_FIELDS = 500

_MAX_COMPARED_DATES = 200
_ACCOUNT_HEADERS = "author_id user_id user username screen_name user.id_str user.screen_name "
_ACCOUNT_HEADERS += "author.username account.id author.did did"
# By role: the headers that safely take precedence, and over which headers (None for all).
# The role's own name always does.
_SAFE_PRECEDENCE: dict[str, tuple[str, str | None]] = {
    "place": ("place.name", None),
    "author": ("author_id user_id user.id_str account.id author.did did", _ACCOUNT_HEADERS),
    "posted_at": ("created_at created_utc record.created_at value.created_at", None),
    "item": ("item_id question_id", None),
}
_FALLBACK_HEADERS = "response_id recorded_date sentence"  # these never compete


def record_column_roles(context: ReadContext, block: Block) -> None:
    """Record in `context` the role of each column or field of `block`."""
    prefix = f"{block.sheet}: " if block.sheet else ""
    decisions = _explain_roles(context.layout, tuple(block.field_names or block.names))
    for decision in (decisions | dict(block.decisions)).values():
        is_surplus = (
            block.field_names
            and decision.role == EXTRA_ROLE
            and len(context.decisions) >= MAX_RECORDED_FIELDS
        )
        if is_surplus:
            reason = f"only the first {MAX_RECORDED_FIELDS} fields are listed"
            context.record_decision(
                Decision("column", "(further fields)", EXTRA_ROLE, reason, None)
            )
        else:
            context.record_decision(
                decision._replace(name=prefix + decision.name) if prefix else decision
            )


@lru_cache(maxsize=16)  # the files of a corpus usually share one header
def _explain_roles(layout: Layout, names: tuple[str, ...]) -> dict[str, Decision]:
    role_indices, decisions = layout.find_role_indices(names), {}
    roles_by_index: dict[int, list[str]] = {}
    for role, index in role_indices.items():
        roles_by_index.setdefault(index, []).append(role)
    for index, name in enumerate(names):
        roles = roles_by_index.get(index, [EXTRA_ROLE])
        if layout.user_column_names or roles[0] in layout.user_headers:
            reason = f"the setting {layout.setting} says so"
        elif index in roles_by_index:
            is_role_name = normalise_header(name) == normalise_header(roles[0])
            reason = "its header names the role" if is_role_name else "its header is usual for it"
        elif not (candidate_roles := layout.get_default_roles(name)):
            reason = "its header matches no role"
        elif candidate_roles[0] in role_indices:
            preferred_name = names[role_indices[candidate_roles[0]]]
            reason = f"'{preferred_name}' takes precedence as {candidate_roles[0]}"
        else:
            reason = f"the setting {layout.setting} disables {candidate_roles[0]}"
        unique_name = name if name and name not in decisions else f"column_{index + 1}"
        decisions[unique_name] = Decision(
            "column", unique_name, ", ".join(roles), reason, layout.setting
        )
    return decisions


def check_competing_columns(layout: Layout, block: Block) -> None:
    """Raise `InputError` if two columns of `block` may have one role and give different results."""
    if layout.setting != "columns" or layout.user_column_names:
        return
    names = block.field_names or block.names
    role_indices = layout.find_role_indices(names)
    for index in sorted(set(range(len(names))) - set(role_indices.values())):
        for role in layout.get_default_roles(names[index]):
            if role not in _SAFE_PRECEDENCE or role not in role_indices:
                continue
            name, other_name = names[role_indices[role]], names[index]
            if role in layout.user_headers or _has_safe_precedence(role, name, other_name):
                continue
            cells, other_cells = (_get_cells(block, header) for header in (name, other_name))
            if not _are_equivalent(role, cells, other_cells, role_indices):
                raise InputError(
                    f"its {role} may be in '{name}' or in '{other_name}', which differ. Say which, "
                    f"as in --set 'columns={{{role}: {name}}}'."
                )


def _has_safe_precedence(role: str, name: str, other_name: str) -> bool:
    def is_listed(header: str, headers: str) -> bool:
        return normalise_header(header) in map(normalise_header, headers.split())

    preferred_headers, other_headers = _SAFE_PRECEDENCE[role]
    if is_listed(name, role) or is_listed(other_name, _FALLBACK_HEADERS):
        return True
    return is_listed(name, preferred_headers) and (
        other_headers is None or is_listed(other_name, other_headers)
    )


def _get_cells(block: Block, name: str) -> pa.Array:
    """Return the trimmed cells of the column `name`. Missing values are empty strings."""
    cells = (
        block.columns[block.names.index(name)]
        if name in block.names
        else pc.map_lookup(block.extra, name, "first")
    )
    return mask_missing_values(pc.utf8_trim_whitespace(cells)).fill_null("")


def _are_equivalent(
    role: str, cells: pa.Array, other_cells: pa.Array, role_indices: Mapping[str, int]
) -> bool:
    """Return whether `other_cells`, where they are filled, say the same as `cells`."""
    pairs = pa.table({"cell": cells, "other": other_cells}).filter(pc.not_equal(other_cells, ""))
    pairs = pairs.group_by(["cell", "other"], use_threads=False).aggregate([])
    if role == "posted_at":
        return _have_equal_days(*pairs.slice(0, _MAX_COMPARED_DATES).columns)
    folded_pairs = {
        (fold_name(cell), fold_name(other))
        for cell, other in zip(*pairs.to_pydict().values(), strict=True)
    }
    if not all(cell for cell, _ in folded_pairs):
        return False
    if role == "place" and all(other.startswith(cell) for cell, other in folded_pairs):
        return True  # as Kiel and "Kiel, Germany"
    if role == "place" and "latitude" not in role_indices:
        return False  # the name determines the coordinates
    return all(len(set(labels)) == len(folded_pairs) for labels in zip(*folded_pairs, strict=True))


def _have_equal_days(cells: pa.ChunkedArray, other_cells: pa.ChunkedArray) -> bool:
    """Return whether each valid date of `other_cells` is within a day of that in `cells`."""
    for day_first in (True, False):
        dates, other_dates = (
            parse_timestamps(column, day_first=day_first).to_pylist()
            for column in (cells, other_cells)
        )
        if all(
            not other_date or (date and abs(date - other_date) <= timedelta(days=1))
            for date, other_date in zip(dates, other_dates, strict=True)
        ):
            return True
    return False
