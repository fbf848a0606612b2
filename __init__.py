"""Where a class sits in the frame, which segmenter finds it best, and colour correction.

The public names are listed in ``__init__.pyi``. Each is imported when it is first used.
"""

import lazy_loader as _lazy_loader

__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
