import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from skimage import data

from benchmarks import correction_data
from eigenregions.engine.correct.auto.advise import advise_with, builtin_networks
from eigenregions.engine.correct.auto.content import content_of
from eigenregions.engine.correct.error import CASTS, colour_error, method_errors, sample
from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.photos.colour import cast, srgb_to_lab
from eigenregions.engine.scenes.scene import scene
from scripts.correction.views import with_skin_tone
from tests.conftest import ROOT

AUTO = METHODS["auto"]


def seeing_and_misled(networks, pixels):
    """The correction as it is, and when sky is called skin and the cast detector is reversed."""
    content = content_of(pixels)
    false = replace(content, maps=content.maps[::-1], bluish_cast=1 - content.bluish_cast)
    return [advise_with(networks, pixels, told).correction for told in (content, false)]


def test_the_built_in_parameters_use_the_classes():
    wrong = cast(scene(1)[0], CASTS["warm"])
    seeing, misled = seeing_and_misled(builtin_networks().values(), wrong)
    assert np.abs(seeing.change - misled.change).max() > 0.002


@pytest.mark.parametrize("name", ["bluish", "warm", "green"])
def test_a_cast_is_named_and_mostly_removed(name):
    right = data.astronaut()
    wrong = cast(right, CASTS[name])
    advice = AUTO.advise(wrong)
    assert f"{name} cast" in advice.sentence
    assert "skin" in advice.sentence
    after = colour_error(sample(advice.correction.apply(wrong)), sample(right))
    assert after < 0.5 * colour_error(sample(wrong), sample(right))


@pytest.mark.parametrize(
    ("top", "bottom", "grain"),
    [
        ((50, 110, 210), (140, 185, 240), 1),
        ((100, 150, 220), (185, 210, 240), 1),
        ((85, 135, 50), (60, 115, 35), 25),
        ((50, 150, 40), (40, 130, 30), 10),
        ((30, 70, 180), (80, 130, 220), 0),
        ((125, 150, 70), (95, 125, 50), 25),
    ],
)
def test_a_blue_sky_and_a_lawn_are_left_alone(top, bottom, grain):
    shading = 1 + np.random.default_rng(0).normal(0, grain / 128, (240, 320, 1))
    picture = (np.linspace(top, bottom, 240)[:, None] * shading).clip(0, 255).astype(np.uint8)
    assert AUTO.advise(picture).correction.is_none
    assert not METHODS["grey-world"].advise(picture).correction.is_none


@pytest.mark.parametrize("name", CASTS)
def test_light_and_dark_skin_keep_their_distance(name):
    photo, skin = data.astronaut(), np.zeros((512, 512), np.float32)
    skin[75:175, 180:270] = 1
    tones = []
    for depth in 0, 1:
        right = with_skin_tone(photo, skin, depth)
        wrong = cast(right, CASTS[name])
        got = AUTO.advise(wrong).correction.apply(wrong)
        tones.append([srgb_to_lab(pixels[skin > 0]).mean(axis=0) for pixels in (right, got)])
    wanted, kept = np.subtract(*tones)
    assert wanted[0] > 30
    assert np.abs(kept - wanted).max() < 3


def test_auto_beats_every_classic_method_on_photos_from_another_source(shared, monkeypatch):
    monkeypatch.setattr(correction_data, "DATA", shared)
    photos = [pixels for pixels, _ in correction_data.photos("objects", held_out=True)][::8]
    rows = [
        method_errors(cast(right, gains), right) for right in photos for gains in CASTS.values()
    ]
    means = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    assert means.pop("auto") < 0.65 * min(means.values())


def test_choosing_a_correction_imports_no_heavy_library():
    script = (
        "import sys, numpy as np; from eigenregions.engine.correct.table import METHODS;"
        "METHODS['auto'].advise(np.random.default_rng(0).integers(0, 255, (60, 80, 3), 'uint8'));"
        "print(*{'sklearn', 'skimage', 'torch', 'numba'} & set(sys.modules))"
    )
    root = ROOT
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b""
