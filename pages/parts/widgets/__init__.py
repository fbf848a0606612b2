"""Controls, charts and tables that many pages use."""
