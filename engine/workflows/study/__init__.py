"""The study: a run, from its settings to its stored results."""
