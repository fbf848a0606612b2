"""Auditing stored data sets: suspect masks, leaks between splits, and shift."""
