"""Coverages, bases, and the measures that compare regions with masks."""
