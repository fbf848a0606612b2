"""The version of the package: a checkout's own, else the installed one's."""

import tomllib
from importlib.metadata import version
from pathlib import Path

_PROJECT = Path(__file__).parents[2] / "pyproject.toml"

__version__: str = (
    tomllib.loads(_PROJECT.read_text("utf-8"))["project"]["version"]
    if _PROJECT.exists()
    else version("eigenregions")
)
