"""The calibration benchmark: error rates and coverage of the public statistics, on simulated data.

A case module is a module of this package that defines

    measure_calibration(is_quick: bool) -> Iterable[CalibrationResult]

It is seeded. With `is_quick` it runs few enough trials for the test suite: a few CPU-seconds.
"""
