"""Classifiers of regions and photos, and their error rates."""
