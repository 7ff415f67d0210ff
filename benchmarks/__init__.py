"""Benchmarks against reference implementations. docs/scaling.md has the current results."""
