"""Linguistic variables, correspondences between their forms, and dialect borders."""
