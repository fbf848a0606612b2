"""The sentences, charts and pictures of an evaluation."""
