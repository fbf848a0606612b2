"""Pictures, charts and sentences for looking behind results."""
