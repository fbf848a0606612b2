"""Choosing, starting and listing runs and tunings."""
