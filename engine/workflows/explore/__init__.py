"""Looking behind results: their photos, their parts, and their differences."""
