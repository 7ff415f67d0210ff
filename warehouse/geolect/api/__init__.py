"""The core algorithms on arrays and DataFrames, without a study. See docs/library.md."""
