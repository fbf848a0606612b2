"""Numbers that describe a region or a photo."""
