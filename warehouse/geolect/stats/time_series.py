"""Tests and intervals for contrasts of a short time series with autocorrelated errors.

The errors are a stationary AR(1) process plus independent sampling noise. A short series says
little about the autocorrelation or the share of noise, and a plug-in estimate of either gives
intervals that are too narrow. Both are therefore integrated out over a grid, weighted by their
restricted (REML) likelihood. A contrast's error is then a mixture of Student's t distributions.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, special

from geolect.stats.distributions import compute_student_p_value, compute_student_quantile

# Equal steps in arcsin(autocorrelation), which is Jeffreys' prior for an AR(1) process.
_AUTOCORRELATIONS = np.sin((np.arange(10) + 0.5) / 10 * np.pi / 2)
_NOISE_SHARES = np.array([0, 0.15, 0.5, 0.92])
_MIN_VARIANCE = 1e-24  # keeps the likelihood finite if the design fits the series exactly


@dataclass(frozen=True)
class ContrastTest:
    """The two-sided p-value of a contrast against 0, and half the width of its 95% interval."""

    p_value: float
    margin: float


@dataclass(frozen=True)
class ErrorModel:
    """Error `covariances` of shape (grid points, n, n), and their posterior `weights`."""

    covariances: np.ndarray
    weights: np.ndarray
    degrees_of_freedom: int

    def evaluate_contrast(self, contrast: np.ndarray, values: np.ndarray) -> ContrastTest:
        """Test the estimate `contrast @ values`. Both have shape (n,)."""
        standard_errors = np.sqrt(self.covariances @ contrast @ contrast)

        def compute_p_value(estimate: float) -> float:
            p_values = compute_student_p_value(estimate / standard_errors, self.degrees_of_freedom)
            return min(float(self.weights @ p_values), 1.0)

        max_margin = compute_student_quantile(0.99, self.degrees_of_freedom) * standard_errors.max()
        margin = optimize.brentq(
            lambda estimate: compute_p_value(estimate) - 0.05, 0, max_margin, xtol=1e-14
        )
        return ContrastTest(compute_p_value(float(contrast @ values)), margin)


def fit_error_model(
    values: np.ndarray, design: np.ndarray, times: np.ndarray, sample_sizes: np.ndarray
) -> ErrorModel | None:
    """Fit the errors of the regression of `values`, of shape (n,), on `design`, of shape (n, p).

    `times` are distinct integers, which may have gaps. The sampling noise of a value has a variance
    proportional to 1 / `sample_sizes`. `design` may be rank-deficient. Returns None if it leaves
    no residual degrees of freedom.
    """
    residual_basis = linalg.null_space(design.T)
    degrees_of_freedom = residual_basis.shape[1]
    if not degrees_of_freedom:
        return None
    lags = np.abs(times[:, None] - times)
    autocorrelations = _AUTOCORRELATIONS[:, None, None, None]
    noise_shares = _NOISE_SHARES[:, None, None]
    # Both terms have a one-step difference of variance 2, so a share means the same at any lag 1.
    process = autocorrelations**lags / (1 - autocorrelations)
    noise = np.diag(1 / sample_sizes / np.median(1 / sample_sizes))
    shapes = ((1 - noise_shares) * process + noise_shares * noise).reshape(-1, *lags.shape)

    residual_shapes = residual_basis.T @ shapes @ residual_basis
    residuals = residual_basis.T @ values
    squares = np.linalg.solve(residual_shapes, residuals[None, :, None])[..., 0] @ residuals
    variances = np.maximum(squares / degrees_of_freedom, _MIN_VARIANCE)
    deviances = np.linalg.slogdet(residual_shapes)[1] + degrees_of_freedom * np.log(variances)
    weights = special.softmax(-deviances / 2)
    return ErrorModel(shapes * variances[:, None, None], weights, degrees_of_freedom)
