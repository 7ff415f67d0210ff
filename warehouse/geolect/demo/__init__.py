"""A synthetic corpus with known ground truth, so that the first run needs no download."""
