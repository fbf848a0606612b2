"""Segmenters: one algorithm per file, and the table that names them."""
