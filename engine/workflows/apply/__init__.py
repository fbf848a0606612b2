"""Training models, and classifying and correcting photo files."""
