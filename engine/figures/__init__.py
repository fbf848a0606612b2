"""Charts, pictures and reports, shared by pages and exports."""
