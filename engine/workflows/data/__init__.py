"""Bringing photos and masks into a workspace, looking after them, and taking them out."""
