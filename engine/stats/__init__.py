"""Moments, cross-validation, metrics, intervals and ranking."""
