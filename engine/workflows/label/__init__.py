"""Storing labels, and helping those who make them."""
