"""Simultaneous matching of many constructions, with a trie over the three views.

Constructions are rows of units, padded with -1. Text is a stream of units of shape (tokens, 3),
with -1 where a view has no unit. A row of -1 separates sentences and ends the stream.
"""

from dataclasses import dataclass

import numpy as np

from geolect.runtime.jit import HASH_MULTIPLIER, compile_kernel

MIN_SLOTS, MAX_SLOTS = 3, 6


@dataclass(frozen=True)
class Matches:
    """Matches by start token: `constructions[bounds[i]:bounds[i + 1]]` start at token i."""

    bounds: np.ndarray
    constructions: np.ndarray

    @property
    def starts(self) -> np.ndarray:
        """The first token of each match."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int32), np.diff(self.bounds))


def count_slots(patterns: np.ndarray) -> np.ndarray:
    """Return the number of slots of each construction."""
    return np.asarray((patterns >= 0).sum(axis=1), np.int8)


def find_matches(patterns: np.ndarray, units: np.ndarray) -> Matches:
    """Find all matches of the distinct `patterns` in `units`, including overlapping ones."""
    unit_count = int(max(patterns.max(initial=0), units.max(initial=0))) + 1
    trie = _build_trie(np.ascontiguousarray(patterns, np.int32), unit_count)
    units = np.ascontiguousarray(units, np.int32)
    bounds = np.zeros(len(units) + 1, np.int64)
    constructions = np.empty(len(units) + 2000, np.int32)
    next_token = 0
    while (next_token := _walk_trie(units, next_token, *trie, bounds, constructions)) < len(units):
        constructions.resize(2 * len(constructions), refcheck=False)
    constructions.resize(bounds[-1], refcheck=False)
    return Matches(bounds, constructions)


@compile_kernel
def _find_slot(keys: np.ndarray, node: int, unit: int) -> np.int64:
    """Return the slot of the edge (`node`, `unit`) in the hash table, or a free slot for it."""
    key, mask = (np.int64(node) << 32) | unit, len(keys) - 1
    slot = np.int64((np.uint64(key) * HASH_MULTIPLIER) >> np.uint64(34)) & mask
    while keys[slot] != key and keys[slot] >= 0:
        slot = (slot + 1) & mask
    return slot


@compile_kernel
def _build_trie(patterns: np.ndarray, unit_count: int) -> tuple[np.ndarray, ...]:
    """Build the trie of `patterns`.

    Return the root's children by unit, the keys and children of the edge hash table, and each
    node's construction and unit bit filter.
    """
    max_node_count, table_size = (patterns >= 0).sum() + 1, 16
    while table_size < 2 * max_node_count:
        table_size *= 2
    roots = np.zeros(unit_count, np.int32)
    keys = np.full(table_size, -1)
    children = np.zeros(table_size, np.int32)
    terminals, filters, node_count = (
        np.full(max_node_count, -1, np.int32),
        np.zeros(max_node_count, np.int64),
        0,
    )
    for construction in range(len(patterns)):
        node = 0
        for unit in patterns[construction]:
            if unit < 0:
                break
            slot = _find_slot(keys, node, unit)
            if keys[slot] < 0:
                node_count += 1
                keys[slot], children[slot] = (np.int64(node) << 32) | unit, node_count
                filters[node] |= 1 << (unit & 63)
            if node == 0:
                roots[unit] = children[slot]
            node = children[slot]
        terminals[node] = construction
    return roots, keys, children, terminals, filters


@compile_kernel
def _walk_trie(
    units: np.ndarray,
    start_token: int,
    roots: np.ndarray,
    keys: np.ndarray,
    children: np.ndarray,
    terminals: np.ndarray,
    filters: np.ndarray,
    bounds: np.ndarray,
    constructions: np.ndarray,
) -> int:
    """Fill `bounds` and `constructions` from `start_token`; return the next token to match."""
    nodes, positions = np.empty(64, np.int64), np.empty(64, np.int64)
    count = bounds[start_token]
    for start in range(start_token, len(units)):
        depth = 0
        for view in range(3):
            if units[start, view] >= 0 and roots[units[start, view]]:
                nodes[depth], positions[depth] = roots[units[start, view]], start + 1
                depth += 1
        while depth:
            depth -= 1
            node, position = nodes[depth], positions[depth]
            if terminals[node] >= 0:
                if count == len(constructions):
                    return start
                constructions[count] = terminals[node]
                count += 1
            for view in range(3):
                unit = units[position, view]
                if unit >= 0 and (filters[node] >> (unit & 63)) & 1:
                    child = children[_find_slot(keys, node, unit)]
                    if child:
                        nodes[depth], positions[depth] = child, position + 1
                        depth += 1
        bounds[start + 1] = count
    return len(units)
