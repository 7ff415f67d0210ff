"""Prediction of a text's geographic origin."""
