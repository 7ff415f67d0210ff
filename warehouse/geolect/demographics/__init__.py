"""Readers for user-supplied language counts and population statistics."""
