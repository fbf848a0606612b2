"""The science, the workflows that store its results, and the command line."""
