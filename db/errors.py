"""The error that a workspace raises for users to read."""


class WorkspaceError(Exception):
    """The workspace cannot do what was asked. The message says why, and what to do."""
