"""Changing the colours of a photo file while keeping all else that it holds."""
