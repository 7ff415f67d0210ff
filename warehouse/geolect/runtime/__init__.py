"""Execution support: parallelism, Numba, progress bars, Arrow tables and temporary files."""
