"""The dashboard: one file for each page, each with a function `show`."""
