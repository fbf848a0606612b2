"""Check that installing needs no compiler on any system and Python that the project names.

    python -m scripts.check_wheels

It resolves the dependencies from wheels alone, with uv, and installs nothing. Unlike pip's
``--platform``, uv evaluates environment markers for the system that it is asked about.
"""

import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
PLATFORMS = {
    "macOS arm64": "aarch64-apple-darwin",
    "Windows x64": "x86_64-pc-windows-msvc",
    "Linux x64": "x86_64-manylinux_2_28",
}
_CLASSIFIER = "Programming Language :: Python :: "


def oldest_macos(python: str) -> str:
    """Return 13.0 where ONNX Runtime allows: its last wheels for that are for Python 3.13."""
    return "13.0" if python in ("3.11", "3.12", "3.13") else "14.0"


def failures(requirements: Sequence[str], pythons: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each system and Python for which some requirement has no wheel, with uv's reason."""
    resolve = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--only-binary=:all:"]
    for system, platform in PLATFORMS.items():
        for python in pythons:
            done = subprocess.run(
                [*resolve, f"--python-platform={platform}", f"--python-version={python}"],
                input="\n".join(requirements),
                env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": oldest_macos(python)},
                capture_output=True,
                encoding="utf-8",
            )
            if done.returncode:
                yield f"{system}, Python {python}", done.stderr


def main() -> None:
    """Check the requirements and the extra ``cluster``, for each Python among the classifiers."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    requirements += project["optional-dependencies"]["cluster"]
    named = (line for line in project["classifiers"] if line.startswith(f"{_CLASSIFIER}3."))
    pythons = [line.removeprefix(_CLASSIFIER) for line in named]
    if not pythons:
        sys.exit("The classifiers in pyproject.toml name no Python.")
    if found := list(failures(requirements, pythons)):
        sys.exit("\n".join(f"{target}: {reason}" for target, reason in found))
    print(f"Wheels suffice on {', '.join(PLATFORMS)}, for Python {', '.join(pythons)}.")


if __name__ == "__main__":
    main()
