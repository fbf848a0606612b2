"""Load this folder as the package ``eigenregions``, whatever its name, and installed or not.

``import eigenregions`` finds this file in a checkout. Run as a script, it is the command line.
"""

import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # editors find this file too, and go on from here to the public names
    from .__init__ import *  # noqa: F403

_spec = spec_from_file_location("eigenregions", Path(__file__).with_name("__init__.py"))
assert _spec and _spec.loader
sys.modules[_spec.name] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[_spec.name])

if __name__ == "__main__":
    runpy.run_module("eigenregions", run_name="__main__")
