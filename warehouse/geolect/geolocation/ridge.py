"""Ridge regression on the product of two sparse matrices, without materialising it.

This solver takes most of the geolocator's training time. SciPy's `cg` on sparse products, with the
same iterations, takes 1.8 times as long on 1.5 million words. See benchmarks/libraries.py.
"""

from functools import partial

import numpy as np
from scipy import sparse

from geolect.runtime.jit import compile_kernel
from geolect.runtime.parallel import map_parallel
from geolect.text.terms import square_entries

_ALPHA = 1.5
_MAX_ITERATIONS = 12  # more iterations change the median error by under 2%
_TOLERANCE = 1e-4  # of the squared residual
_BLOCK_WIDTH = 64  # target columns per block; a compile-time constant of the kernels
_MAX_PARALLEL_TERMS = 200_000  # with more terms, blocks are solved serially to save memory

CsrArrays = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices, data


def fit_ridge(
    texts: sparse.csr_array, features: sparse.csr_array, targets: np.ndarray
) -> np.ndarray:
    """Return the weights W that minimise |texts @ features @ W - targets|² + 1.5 |W|².

    It is fastest if adjacent rows of `features` share columns, whose weights then stay in the CPU
    cache.
    """
    preconditioner = 1 / (_ALPHA + square_entries(features).T @ square_entries(texts).sum(axis=0))
    padded_targets = np.pad(
        targets.astype(np.float32), ((0, 0), (0, -targets.shape[1] % _BLOCK_WIDTH))
    )
    blocks = map(
        np.ascontiguousarray, np.hsplit(padded_targets, padded_targets.shape[1] // _BLOCK_WIDTH)
    )
    solve_block = partial(
        _solve_block,
        _get_csr_arrays(texts),
        _get_csr_arrays(features),
        preconditioner.astype(np.float32),
    )
    is_large = features.shape[0] > _MAX_PARALLEL_TERMS
    solutions = map_parallel(solve_block, blocks, "Geolocator", is_large=is_large)
    return np.hstack(solutions)[:, : targets.shape[1]]


def _allocate_aligned(row_count: int) -> np.ndarray:
    """Allocate `row_count` rows of zeros, each aligned to a 64-byte cache line."""
    buffer = np.zeros(row_count * _BLOCK_WIDTH + 16, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][: row_count * _BLOCK_WIDTH].reshape(
        row_count, _BLOCK_WIDTH
    )


def _get_csr_arrays(matrix: sparse.csr_array) -> CsrArrays:
    values = matrix.data.astype(np.float32, copy=False)
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint64), columns, values


def _solve_block(
    texts: CsrArrays, features: CsrArrays, preconditioner: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Solve for all columns of `targets` at once by preconditioned conjugate gradients."""
    text_buffer, term_buffer, feature_buffer = map(
        _allocate_aligned, (len(targets), len(features[0]) - 1, len(preconditioner))
    )

    def multiply_transposed(values: np.ndarray) -> np.ndarray:
        return np.asarray(
            _multiply_csr_transposed(
                *features, _multiply_csr_transposed(*texts, values, term_buffer), feature_buffer
            )
        )

    residual = multiply_transposed(targets).copy()
    weights = np.zeros_like(residual)
    direction = np.multiply(preconditioner[:, None], residual, out=_allocate_aligned(len(residual)))
    residual_norm = initial_norm = np.einsum("ij,ij->j", residual, direction)
    for _ in range(_MAX_ITERATIONS):
        predictions = _multiply_csr(
            *texts, _multiply_csr(*features, direction, term_buffer), text_buffer
        )
        residual_norm = _run_cg_step(
            weights,
            residual,
            direction,
            multiply_transposed(predictions),
            preconditioner,
            residual_norm,
        )
        if (residual_norm <= _TOLERANCE * initial_norm).all():
            break
    return np.asarray(weights)


@compile_kernel
def _multiply_csr(
    indptr: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> np.ndarray:
    # Flat arrays, unsigned indices and a local accumulator allow the loops to be vectorised.
    flat_input, flat_output, row_sum = (
        dense.ravel(),
        out.ravel(),
        np.zeros(_BLOCK_WIDTH, np.float32),
    )
    for row in range(len(out)):
        for axis in range(_BLOCK_WIDTH):
            row_sum[axis] = 0
        for index in range(indptr[row], indptr[row + 1]):
            value, start = values[index], np.uint64(columns[index]) * np.uint64(_BLOCK_WIDTH)
            for axis in range(_BLOCK_WIDTH):
                row_sum[axis] += value * flat_input[start + np.uint64(axis)]
        for axis in range(_BLOCK_WIDTH):
            flat_output[np.uint64(row * _BLOCK_WIDTH + axis)] = row_sum[axis]
    return out


@compile_kernel
def _multiply_csr_transposed(
    indptr: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """Multiply like `_multiply_csr`, with the sparse matrix transposed."""
    flat_input, flat_output, input_row = (
        dense.ravel(),
        out.ravel(),
        np.zeros(_BLOCK_WIDTH, np.float32),
    )
    flat_output[:] = 0
    for row in range(len(dense)):
        for axis in range(_BLOCK_WIDTH):
            input_row[axis] = flat_input[np.uint64(row * _BLOCK_WIDTH + axis)]
        for index in range(indptr[row], indptr[row + 1]):
            value, start = values[index], np.uint64(columns[index]) * np.uint64(_BLOCK_WIDTH)
            for axis in range(_BLOCK_WIDTH):
                flat_output[start + np.uint64(axis)] += value * input_row[axis]
    return out


@compile_kernel
def _run_cg_step(
    weights: np.ndarray,
    residual: np.ndarray,
    direction: np.ndarray,
    product: np.ndarray,
    preconditioner: np.ndarray,
    residual_norm: np.ndarray,
) -> np.ndarray:
    """Update `weights`, `residual` and `direction` in place.

    Return the new residual's preconditioned squared norm for each column.
    """
    row_count, width = weights.shape
    curvature, new_norm = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for row in range(row_count):
        for axis in range(width):
            product[row, axis] += np.float32(_ALPHA) * direction[row, axis]
            curvature[axis] += direction[row, axis] * product[row, axis]
    alpha = residual_norm / np.maximum(curvature, np.float32(1e-20))
    for row in range(row_count):
        for axis in range(width):
            residual[row, axis] -= alpha[axis] * product[row, axis]
            new_norm[axis] += preconditioner[row] * residual[row, axis] * residual[row, axis]
    beta = new_norm / np.maximum(residual_norm, np.float32(1e-20))
    for row in range(row_count):
        for axis in range(width):
            previous_direction = direction[row, axis]
            weights[row, axis] += alpha[axis] * previous_direction
            direction[row, axis] = (
                beta[axis] * previous_direction + preconditioner[row] * residual[row, axis]
            )
    return new_norm
