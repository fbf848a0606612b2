"""The jobs that join the science to the workspace."""
