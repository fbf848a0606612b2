"""The map classifier: a probability for each class at every pixel of a photo."""
