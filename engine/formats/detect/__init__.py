"""Which files are photos, masks or neither, and which belong together."""
