"""The workspace on disk: its database, pictures and cache, and every query."""
