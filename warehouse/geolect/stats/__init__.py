"""Hypothesis tests, intervals and false-discovery control that several areas share."""
