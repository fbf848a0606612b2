from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

from scripts.check_wheels import failures

ROOT = Path(__file__).parents[2]


@pytest.fixture
def failing(tmp_path):
    """Check a requirement against a folder whose one package needs macOS 14, and lacks Windows."""
    for platform in "macosx_14_0_arm64", "manylinux_2_28_x86_64":
        with ZipFile(tmp_path / f"fussy-1.0-py3-none-{platform}.whl", "w") as wheel:
            metadata = "Metadata-Version: 2.1\nName: fussy\nVersion: 1.0\n"
            wheel.writestr("fussy-1.0.dist-info/METADATA", metadata)

    def targets(requirement):
        lines = ["--no-index", f"--find-links {tmp_path.as_uri()}", requirement]
        return [target for target, _ in failures(lines, ["3.11", "3.14"])]

    return targets


def test_a_system_without_a_wheel_fails(failing):
    windows = ["Windows x64, Python 3.11", "Windows x64, Python 3.14"]
    assert failing("fussy") == ["macOS arm64, Python 3.11", *windows]


def test_markers_are_those_of_the_target(failing):
    assert failing("fussy; sys_platform == 'darwin'") == ["macOS arm64, Python 3.11"]


@pytest.mark.parametrize(
    ("python", "machine", "asked"),
    [("3.14", "arm64", True), ("3.15", "arm64", False), ("3.14", "ARM64", False)],
)
def test_the_heic_decoder_is_asked_for_only_where_it_has_a_wheel(python, machine, asked):
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    (decoder,) = (Requirement(line) for line in lines if line.startswith("pi-heif"))
    assert decoder.marker.evaluate({"python_version": python, "platform_machine": machine}) is asked
