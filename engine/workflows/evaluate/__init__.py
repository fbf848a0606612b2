"""Evaluating models against masks: `evaluating` runs it, and `stored` keeps the result."""
