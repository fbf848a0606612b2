"""Training the networks of the `auto` correction, for `scripts.train_correction`."""
