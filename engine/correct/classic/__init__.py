"""Estimates of the light that use no training: each maps a `Scene` to linear RGB."""
