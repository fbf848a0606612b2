"""The error that users are meant to read."""


class InputError(ValueError):
    """An argument, a setting or a file cannot be used. The message names it and the cause.

    Examples
    --------
    >>> try:
    ...     er.segment(np.full((8, 8, 3), 255.0))
    ... except er.InputError as error:
    ...     print(error)
    image has floats from 255 to 255, outside 0 to 1. Scale it, or give uint8.
    """
