"""A workspace's trained models, and which model classifies when none is named."""

from dataclasses import dataclass
from pathlib import Path

from db.workspace import Workspace
from engine.classify.maps.files import BUILTIN_PATH, SavedModel, read_model
from engine.errors import InputError

BUILTIN, TRAINED, DEMO = "builtin", "trained", "demo"


@dataclass(frozen=True)
class ChosenModel:
    """A model, and the name or path that chooses it."""

    name: str
    saved: SavedModel

    @property
    def summary(self) -> str:
        """Which model it is and what it learnt from, as a phrase."""
        kinds = {BUILTIN: "the built-in model", TRAINED: "your model", DEMO: "the demo's model"}
        kind = kinds.get(self.name, f"the model {self.name}")
        photos = "generated scenes" if self.name == DEMO else "photos"
        return (
            f"{kind}, trained on {self.saved.photos:,} {photos} of {', '.join(self.saved.datasets)}"
        )


def model_path(workspace: Workspace, name: str) -> Path:
    """Return the file of ``builtin``, ``trained`` or ``demo``."""
    return BUILTIN_PATH if name == BUILTIN else workspace.folder / "models" / f"{name}.npz"


def model_names(workspace: Workspace) -> list[str]:
    """Return the models that there are, the default first. That is never the demo's."""
    return [name for name in (TRAINED, BUILTIN, DEMO) if model_path(workspace, name).is_file()]


def choose_model(workspace: Workspace, name: str | None = None) -> ChosenModel:
    """Load ``builtin``, ``trained``, ``demo`` or a file; by default, the first of `model_names`."""
    name = name or model_names(workspace)[0]
    if name in model_names(workspace):
        return ChosenModel(name, read_model(model_path(workspace, name)))
    if name in (TRAINED, DEMO):
        raise InputError(f"This workspace has no {name} model yet. Use `eigenregions train`.")
    if not Path(name).is_file():
        raise InputError(f"No model {name!r}. Name {', '.join(model_names(workspace))} or a file.")
    return ChosenModel(name, read_model(Path(name)))
