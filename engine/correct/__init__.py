"""Colour correction."""
