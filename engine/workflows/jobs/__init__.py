"""Long work: detached jobs, their scratch folders, and clusters."""
