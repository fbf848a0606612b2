"""Masks, their legends, and what they say about a class."""
