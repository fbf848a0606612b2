"""Timings of each stage beside the fastest peers."""
