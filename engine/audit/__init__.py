"""Checking a data set against itself, on arrays: suspect masks, leaks and shift."""
