"""Data sets as other tools write them, each read as photos with masks."""
