"""Load this folder as the package ``eigenregions``, whatever its name, and installed or not.

``import eigenregions`` finds this file in a checkout. Run as a script, it is the command line.
"""

import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING

# Editors find this file too. Jedi cannot follow the imports of a top-level stub, hence the copy.
if TYPE_CHECKING:
    from .__init__ import *  # noqa: F403
    from .db.errors import WorkspaceError as WorkspaceError
    from .engine.api.auditing import Audit as Audit
    from .engine.api.auditing import Shift as Shift
    from .engine.api.bases import Eigenregions as Eigenregions
    from .engine.api.bases import coverage as coverage
    from .engine.api.bases import distance as distance
    from .engine.api.classifying import Classification as Classification
    from .engine.api.classifying import classify as classify
    from .engine.api.correcting import correct as correct
    from .engine.api.evaluating import evaluate as evaluate
    from .engine.api.evaluation import Evaluation as Evaluation
    from .engine.api.importing import ImportPlan as ImportPlan
    from .engine.api.importing import ImportResult as ImportResult
    from .engine.api.results import TrainedModel as TrainedModel
    from .engine.api.results import Tuning as Tuning
    from .engine.api.runs import Run as Run
    from .engine.api.scenes import make_scenes as make_scenes
    from .engine.api.scenes import write_scenes as write_scenes
    from .engine.api.segmenting import list_segmenters as list_segmenters
    from .engine.api.segmenting import segment as segment
    from .engine.api.workspace import Workspace as Workspace
    from .engine.errors import InputError as InputError
    from .engine.segmenters.segmenter import Parameter as Parameter
    from .engine.segmenters.segmenter import Segmenter as Segmenter

_spec = spec_from_file_location("eigenregions", Path(__file__).with_name("__init__.py"))
assert _spec and _spec.loader
sys.modules[_spec.name] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[_spec.name])

if __name__ == "__main__":
    runpy.run_module("eigenregions", run_name="__main__")
