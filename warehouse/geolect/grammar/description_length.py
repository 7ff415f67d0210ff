"""The description length of a grammar, and of text encoded with it.

Text is encoded as non-overlapping steps drawn from one distribution. A step is either an escape
followed by one word at its unigram cost, or a pointer to a construction followed by its slots, each
at a cost of -log2 P(word | unit). Sentence lengths are not encoded. The baseline is the unigram
code alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geolect.grammar.lexicon import VIEWS, Lexicon
from geolect.grammar.matching import MAX_SLOTS, MIN_SLOTS, count_slots, find_matches
from geolect.runtime.jit import compile_kernel


def compute_filler_bits(unit_count: np.ndarray | int) -> np.ndarray:
    """Return the bits needed in the grammar to identify one of a view's `unit_count` units."""
    return np.asarray(np.log2(np.maximum(unit_count, 1)))


def compute_pointer_bits(count: np.ndarray | int, total: float) -> np.ndarray:
    """Return -log2(`count` / `total`), the cost of a step. It is infinite if `count` is 0."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log2(total) - np.log2(count))


def compute_construction_bits(patterns: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """Return the bits that encode each construction: its length, and its slots' views and units."""
    slot_bits = (
        np.log2(len(VIEWS))
        + compute_filler_bits(lexicon.unit_counts)[lexicon.get_view_indices(patterns)]
    )
    return np.asarray(
        np.log2(MAX_SLOTS - MIN_SLOTS + 1) + (slot_bits * (patterns >= 0)).sum(axis=1)
    )


@dataclass(frozen=True)
class Parse:
    """The minimum-cost encoding of a text.

    `prefix_bits[i]` and `suffix_bits[i]` are the minimum costs, relative to the baseline, of the
    text before token i and from token i on.
    """

    data_bits: float
    chosen_matches: np.ndarray
    use_counts: np.ndarray  # per construction, then the escape
    prefix_bits: np.ndarray
    suffix_bits: np.ndarray


@dataclass(frozen=True)
class Lattice:
    """All matches in a text, each with the bits saved relative to its words' unigram cost."""

    bounds: np.ndarray
    constructions: np.ndarray
    savings: np.ndarray
    lengths: np.ndarray  # of each construction
    is_word: np.ndarray
    baseline_bits: float

    @classmethod
    def from_patterns(cls, patterns: np.ndarray, types: np.ndarray, lexicon: Lexicon) -> "Lattice":
        """Build the lattice of the matches of `patterns` in the stream `types`."""
        matches = find_matches(patterns, lexicon.get_units(types))
        unigram_bits, slot_bits = lexicon.compute_word_bits(types)
        views = np.where(patterns >= 0, lexicon.get_view_indices(patterns), -1).astype(np.int8)
        savings = _compute_savings(
            matches.bounds, matches.constructions, views, unigram_bits[:, None] - slot_bits
        )
        baseline_bits = float(unigram_bits.sum(dtype=float))
        return cls(
            matches.bounds,
            matches.constructions,
            savings,
            count_slots(patterns),
            types >= 0,
            baseline_bits,
        )

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """The leading arguments of the Numba kernels."""
        return self.bounds, self.constructions, self.savings, self.lengths, self.is_word

    @cached_property
    def match_counts(self) -> np.ndarray:
        """The number of matches of each construction."""
        return np.bincount(self.constructions, minlength=len(self.lengths))

    def select_constructions(self, indices: np.ndarray) -> "Lattice":
        """Return the lattice of the constructions at `indices`, renumbered in that order."""
        new_indices = np.full(len(self.lengths), -1, np.int32)
        new_indices[indices] = np.arange(len(indices))
        bounds, constructions, savings = _renumber_matches(
            self.bounds, self.constructions, self.savings, new_indices
        )
        return Lattice(
            bounds, constructions, savings, self.lengths[indices], self.is_word, self.baseline_bits
        )

    def find_best_parse(self, step_costs: np.ndarray) -> Parse:
        """Return the Viterbi parse.

        `step_costs` has the bits of each pointer, then the escape's.
        """
        prefix_bits, suffix_bits, chosen_matches = _decode_viterbi(*self.arrays, step_costs)
        used_constructions = self.constructions[chosen_matches]
        use_counts = np.bincount(used_constructions, minlength=len(step_costs)).astype(float)
        use_counts[-1] = self.is_word.sum() - self.lengths[used_constructions].sum(dtype=int)
        return Parse(
            self.baseline_bits + suffix_bits[0],
            chosen_matches,
            use_counts,
            prefix_bits,
            suffix_bits,
        )


def compute_step_bits(use_counts: np.ndarray) -> np.ndarray:
    """Return each step's cost from `use_counts`. The escape, last, gets add-one smoothing."""
    counts = np.append(use_counts[:-1], use_counts[-1] + 1)
    return compute_pointer_bits(counts, counts.sum())


def compute_chapter_bits(lattice: Lattice) -> tuple[float, float]:
    """Return the data and baseline bits by the measure of Dunn's chapter.

    This measure is not a decodable code. A pointer costs -log2(matches / words), slots cost
    nothing, and each of n uncovered words costs log2 n. The minimum-cost cover is used.
    """
    word_count = max(int(lattice.is_word.sum()), 2)
    counts = lattice.match_counts
    step_costs = np.append(
        compute_pointer_bits(np.minimum(counts, word_count), word_count), np.log2(word_count)
    )
    zero_cost_lattice = replace(lattice, savings=np.zeros_like(lattice.savings), baseline_bits=0)
    *use_counts, uncovered_count = zero_cost_lattice.find_best_parse(step_costs).use_counts
    total_pointer_bits = np.dot(use_counts, np.where(counts > 0, step_costs[:-1], 0))
    return float(total_pointer_bits + uncovered_count * np.log2(max(uncovered_count, 1))), float(
        word_count * np.log2(word_count)
    )


@compile_kernel
def _compute_savings(
    bounds: np.ndarray, constructions: np.ndarray, views: np.ndarray, token_savings: np.ndarray
) -> np.ndarray:
    savings = np.zeros(len(constructions), np.float32)
    for start in range(len(bounds) - 1):
        for match in range(bounds[start], bounds[start + 1]):
            for slot in range(views.shape[1]):
                view = views[constructions[match], slot]
                if view >= 0:
                    savings[match] += token_savings[start + slot, view]
    return savings


@compile_kernel
def _renumber_matches(
    bounds: np.ndarray, constructions: np.ndarray, savings: np.ndarray, new_indices: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    kept_bounds, count = np.zeros_like(bounds), 0
    kept_constructions, kept_savings = np.empty_like(constructions), np.empty_like(savings)
    for start in range(len(bounds) - 1):
        for match in range(bounds[start], bounds[start + 1]):
            kept_constructions[count], kept_savings[count] = (
                new_indices[constructions[match]],
                savings[match],
            )
            count += kept_constructions[count] >= 0
        kept_bounds[start + 1] = count
    return kept_bounds, kept_constructions[:count], kept_savings[:count]


@compile_kernel
def _decode_viterbi(
    bounds: np.ndarray,
    constructions: np.ndarray,
    savings: np.ndarray,
    lengths: np.ndarray,
    is_word: np.ndarray,
    step_costs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    token_count = len(is_word)
    prefix_bits, suffix_bits, best_matches = (
        np.full(token_count + 1, np.inf),
        np.zeros(token_count + 1),
        np.full(token_count, -1),
    )
    prefix_bits[0] = 0
    for start in range(token_count):
        prefix_bits[start + 1] = min(
            prefix_bits[start + 1], prefix_bits[start] + step_costs[-1] * is_word[start]
        )
        for match in range(bounds[start], bounds[start + 1]):
            end = start + lengths[constructions[match]]
            prefix_bits[end] = min(
                prefix_bits[end],
                prefix_bits[start] + step_costs[constructions[match]] - savings[match],
            )
    for start in range(token_count - 1, -1, -1):
        min_bits = suffix_bits[start + 1] + step_costs[-1] * is_word[start]
        for match in range(bounds[start], bounds[start + 1]):
            construction = constructions[match]
            bits = (
                suffix_bits[start + lengths[construction]]
                + step_costs[construction]
                - savings[match]
            )
            if bits < min_bits:
                min_bits, best_matches[start] = bits, match
        suffix_bits[start] = min_bits
    chosen_matches, count, start = np.empty(token_count, np.int64), 0, 0
    while start < token_count:
        if best_matches[start] < 0:
            start += 1
        else:
            chosen_matches[count] = best_matches[start]
            start += lengths[constructions[best_matches[start]]]
            count += 1
    return prefix_bits, suffix_bits, chosen_matches[:count].copy()
