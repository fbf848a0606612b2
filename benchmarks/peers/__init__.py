"""The same work as ours, glued from the fastest libraries."""
