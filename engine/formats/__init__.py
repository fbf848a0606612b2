"""Annotation formats: one file each, giving photos with masks."""
