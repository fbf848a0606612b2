"""Checking a data set against itself, on arrays: suspect masks, leaks, videos and shift."""
