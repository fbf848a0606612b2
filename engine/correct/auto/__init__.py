"""The learned correction, which looks at what is in the photo."""
