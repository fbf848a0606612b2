"""The analyses of a run. `table.py` lists them."""
