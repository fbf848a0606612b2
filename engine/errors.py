"""The error that users are meant to read."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names it and the cause."""
