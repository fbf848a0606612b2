"""Training the built-in corrections, for `scripts.train_correction`."""
