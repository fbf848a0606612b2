import subprocess
import sys

import numpy as np
import pytest
from skimage import data

from benchmarks import correction_data
from benchmarks.correction_data import CAMERA_CASTS, camera_cast
from eigenregions.engine.correct.correction import Correction
from eigenregions.engine.correct.error import CASTS, colour_error, method_errors, sample
from eigenregions.engine.correct.learned.advise import subject_doubt
from eigenregions.engine.correct.learned.patches import OPTIONS, balanced_features
from eigenregions.engine.correct.subjects import Subjects
from eigenregions.engine.correct.table import CLASSIC_METHODS, METHODS
from eigenregions.engine.features.dinov2 import dinov2_features
from eigenregions.engine.photos.colour import cast, srgb_to_lab
from scripts.correction.views import with_skin_tone
from tests.conftest import ROOT
from tests.pretrained import need_dinov2


@pytest.fixture(params=["auto", "content"])
def method(request):
    if METHODS[request.param].pretrained:
        need_dinov2()
    return METHODS[request.param]


@pytest.mark.parametrize("name", CAMERA_CASTS)
def test_a_cameras_strong_error_on_a_face_is_about_halved(method, name):
    right = data.astronaut()[20:260, 110:350]
    wrong = camera_cast(right, CAMERA_CASTS[name])
    errors = method_errors(wrong, right, {"after": method})
    assert errors["after"] < (0.5 if method.pretrained else 0.6) * errors["uncorrected"]


def test_a_cast_hardly_changes_the_features():
    need_dinov2()
    right = data.astronaut() // 4 * 3
    wrong = cast(right, (1.4, 1, 0.5))
    balanced = balanced_features(wrong) - balanced_features(right)
    plain = dinov2_features(wrong, OPTIONS).patches - dinov2_features(right, OPTIONS).patches
    assert np.abs(balanced).mean() < 0.6 * np.abs(plain).mean()


@pytest.mark.parametrize("name", ["bluish", "warm", "green"])
def test_a_cast_is_named_and_mostly_removed(method, name):
    right = data.astronaut()
    wrong = cast(right, CASTS[name])
    advice = method.advise(wrong)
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
def test_a_blue_sky_and_a_lawn_are_left_alone(method, top, bottom, grain):
    shading = 1 + np.random.default_rng(0).normal(0, grain / 128, (240, 320, 1))
    picture = (np.linspace(top, bottom, 240)[:, None] * shading).clip(0, 255).astype(np.uint8)
    assert method.advise(picture).correction.is_none
    assert not METHODS["grey-world"].advise(picture).correction.is_none


@pytest.mark.parametrize("name", CASTS)
def test_light_and_dark_skin_keep_their_distance(method, name):
    photo, skin = data.astronaut(), np.zeros((512, 512), np.float32)
    skin[75:175, 180:270] = 1
    tones = []
    for depth in 0, 1:
        right = with_skin_tone(photo, skin, depth)
        wrong = cast(right, CASTS[name])
        got = method.advise(wrong).correction.apply(wrong)
        tones.append([srgb_to_lab(pixels[skin > 0]).mean(axis=0) for pixels in (right, got)])
    wanted, kept = np.subtract(*tones)
    assert wanted[0] > 30
    assert np.abs(kept - wanted).max() < 3


def test_it_beats_every_classic_method_on_photos_from_another_source(method, shared, monkeypatch):
    monkeypatch.setattr(correction_data, "DATA", shared)
    photos = correction_data.folder_photos(correction_data.MSRC)[::24]
    methods = {"learned": method, **CLASSIC_METHODS}
    rows = [
        method_errors(cast(right, gains), right, methods)
        for right in photos
        for gains in CASTS.values()
    ]
    means = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    assert means.pop("learned") < 0.65 * min(means.values())


def test_choosing_a_correction_imports_no_heavy_library():
    script = (
        "import sys, numpy as np; from eigenregions.engine.correct.table import METHODS;"
        "METHODS['auto'].advise(np.random.default_rng(0).integers(0, 255, (60, 80, 3), 'uint8'));"
        "print(*{'sklearn', 'skimage', 'onnxruntime', 'huggingface_hub', 'numba'}"
        " & set(sys.modules))"
    )
    root = ROOT
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b""


@pytest.mark.parametrize(
    ("light", "vegetation", "blue_sky", "doubted"),
    [
        ((1.2, 1.05, 0.7), 0.8, 0, True),
        ((1.2, 1.05, 0.7), 0.1, 0, False),
        ((0.9, 1.15, 0.9), 1, 0, True),
        ((1.1, 0.8, 1.1), 1, 0, False),
        ((0.7, 1, 1.4), 0, 1, True),
        ((1.3, 1, 0.7), 0, 1, False),
    ],
)
def test_only_a_cast_of_the_subjects_hue_is_doubted(light, vegetation, blue_sky, doubted):
    seen = Subjects(np.reshape([0, vegetation, 0], (3, 1, 1)), blue_sky, 0)
    grey = np.full((48, 64, 3), 128, np.uint8)
    assert (subject_doubt(Correction.for_light(np.array(light)), grey, seen) > 0) == doubted
