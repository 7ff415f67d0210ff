"""Distributional induction of syntactic classes, for languages without a treebank.

This is the exchange algorithm (Kneser & Ney 1993): words are moved between classes while that
increases the likelihood of the text under a class-bigram model.
"""

import numpy as np
from scipy import sparse

from geolect.runtime.jit import compile_kernel

_MAX_SWEEPS = 10


def induce_classes(words: np.ndarray, word_count: int) -> np.ndarray:
    """Return the class of each word, with classes numbered by descending token count.

    `words` is a stream of word ids, with -1 between sentences.
    """
    class_count = int(min(np.clip(np.sqrt(len(words)) / 16, 12, 80), word_count))
    ids = np.where(words < 0, word_count, words)
    shape = word_count + 1, word_count + 1
    word_bigrams = sparse.csr_array((np.ones(len(ids) - 1, np.int64), (ids[:-1], ids[1:])), shape)
    classes = np.append(np.arange(word_count) % class_count, class_count)
    membership = sparse.eye_array(class_count + 1, dtype=np.int64, format="csr")[classes]
    class_bigrams = (membership.T @ word_bigrams @ membership).toarray()
    csr_arrays = [
        array.astype(np.int64)
        for matrix in (word_bigrams, word_bigrams.T.tocsr())
        for array in (matrix.indptr, matrix.indices, matrix.data)
    ]
    counts = np.arange(1 << 16)
    n_log_n_table = counts * np.log(np.maximum(counts, 1))
    for _ in range(_MAX_SWEEPS):
        if _sweep_words(classes, class_bigrams, n_log_n_table, *csr_arrays) < 0.005 * word_count:
            break
    class_sizes = np.bincount(classes[ids], minlength=class_count + 1)[:class_count]
    return np.asarray(np.argsort(np.argsort(-class_sizes, kind="stable"))[classes[:-1]], np.int32)


@compile_kernel
def _compute_n_log_n(count: int, n_log_n_table: np.ndarray) -> float:
    return n_log_n_table[count] if count < len(n_log_n_table) else count * np.log(count)


@compile_kernel
def _sweep_words(
    classes: np.ndarray,
    class_bigrams: np.ndarray,
    n_log_n_table: np.ndarray,
    next_starts: np.ndarray,
    next_words: np.ndarray,
    next_counts: np.ndarray,
    previous_starts: np.ndarray,
    previous_words: np.ndarray,
    previous_counts: np.ndarray,
) -> int:
    """Move each word to its best class, and return the number of moves.

    Update `classes` and `class_bigrams` in place.
    """
    class_count, move_count = len(class_bigrams), 0
    totals = class_bigrams.sum(axis=1)
    outgoing, incoming, gains = (
        np.zeros(class_count, np.int64),
        np.zeros(class_count, np.int64),
        np.zeros(class_count - 1),
    )
    for word in range(len(classes) - 1):
        outgoing[:], incoming[:], self_count = 0, 0, 0
        for index in range(next_starts[word], next_starts[word + 1]):
            if next_words[index] == word:
                self_count = next_counts[index]
            else:
                outgoing[classes[next_words[index]]] += next_counts[index]
        for index in range(previous_starts[word], previous_starts[word + 1]):
            if previous_words[index] != word:
                incoming[classes[previous_words[index]]] += previous_counts[index]
        old_class, count = classes[word], outgoing.sum() + self_count
        class_bigrams[old_class] -= outgoing
        class_bigrams[:, old_class] -= incoming
        class_bigrams[old_class, old_class] -= self_count
        totals[old_class] -= count
        for new_class in range(class_count - 1):
            within_count = class_bigrams[new_class, new_class]
            gains[new_class] = _compute_n_log_n(
                within_count + outgoing[new_class] + incoming[new_class] + self_count, n_log_n_table
            ) - _compute_n_log_n(within_count, n_log_n_table)
            gains[new_class] -= 2 * (
                _compute_n_log_n(totals[new_class] + count, n_log_n_table)
                - _compute_n_log_n(totals[new_class], n_log_n_table)
            )
        for other_class in range(class_count):
            for new_class in range(
                class_count - 1 if outgoing[other_class] or incoming[other_class] else 0
            ):
                if new_class != other_class:
                    out_count, in_count = (
                        class_bigrams[new_class, other_class],
                        class_bigrams[other_class, new_class],
                    )
                    gains[new_class] += _compute_n_log_n(
                        out_count + outgoing[other_class], n_log_n_table
                    ) - _compute_n_log_n(out_count, n_log_n_table)
                    gains[new_class] += _compute_n_log_n(
                        in_count + incoming[other_class], n_log_n_table
                    ) - _compute_n_log_n(in_count, n_log_n_table)
        best_class = gains.argmax() if gains.max() > gains[old_class] + 1e-9 else old_class
        classes[word] = best_class
        class_bigrams[best_class] += outgoing
        class_bigrams[:, best_class] += incoming
        class_bigrams[best_class, best_class] += self_count
        totals[best_class] += count
        move_count += best_class != old_class
    return move_count
