"""The three views of the Audit page."""
