"""From mask files and shapes to arrays of classes."""
