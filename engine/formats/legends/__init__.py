"""Class files: what the values of masks mean."""
