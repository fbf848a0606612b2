"""The study's findings, as sentences, charts and tables. Pages and the report share them."""
