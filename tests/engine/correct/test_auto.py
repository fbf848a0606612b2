import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from skimage import data

from benchmarks import correction_data
from eigenregions.engine.correct.auto.advise import advise_with, builtin_networks
from eigenregions.engine.correct.auto.content import CLASSES, content_of
from eigenregions.engine.correct.auto.fit import (
    Examples,
    error_form,
    initial_weights,
    loss_and_gradients,
)
from eigenregions.engine.correct.auto.network import forward, standardised
from eigenregions.engine.correct.auto.training import Source, draw_examples, train
from eigenregions.engine.correct.auto.views import with_skin_tone
from eigenregions.engine.correct.correction import Correction
from eigenregions.engine.correct.error import CASTS, colour_error, method_errors, sample
from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.photos.colour import cast, srgb_to_lab
from eigenregions.engine.photos.read import working_image
from eigenregions.engine.scenes.scene import scene
from tests.conftest import ROOT

AUTO = METHODS["auto"]


def source(number):
    pixels, mask = scene(number)
    return Source(pixels, np.array([mask.truth(name) == YES for name in CLASSES], np.float32))


def seeing_and_misled(networks, pixels):
    """The correction as it is, and when sky is called skin and the cast detector is reversed."""
    content = content_of(pixels)
    false = replace(content, maps=content.maps[::-1], bluish_cast=1 - content.bluish_cast)
    return [advise_with(networks, pixels, told).correction for told in (content, false)]


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = {name: values.astype(float) for name, values in initial_weights(6, 5, rng).items()}
    roots = rng.normal(0, 5, (4, 10, 10))
    cues = rng.normal(size=(4, 7, 6)), rng.normal(size=(4, 5))
    batch = Examples(*cues, roots @ roots.swapaxes(1, 2), np.array([1.0, 1, 0, 1]))
    loss, gradients = loss_and_gradients(weights, batch)
    for name, values in weights.items():
        step = rng.normal(0, 1e-7, values.shape)
        moved = loss_and_gradients(weights | {name: values + step}, batch)[0]
        assert moved - loss == pytest.approx(np.sum(gradients[name] * step), rel=1e-2, abs=1e-11)


def test_the_training_loss_is_close_to_ciede2000():
    right = working_image(scene(1)[0]) // 3 * 2
    wrong, correction = cast(right, (1.2, 1, 0.8)), Correction.for_light(np.array([1.1, 1, 0.9]))
    x = np.append(correction.change, 1)
    expected = colour_error(correction.apply(wrong), right)
    assert np.sqrt(x @ error_form(wrong, right) @ x) == pytest.approx(expected, rel=0.2)


def test_training_is_seeded_learns_and_can_be_blind_to_classes():
    sources = [source(number) for number in range(6)]
    examples = draw_examples(sources, 60, np.random.default_rng(0))
    again = draw_examples(sources, 2, np.random.default_rng(0))
    assert np.array_equal(again.whole, examples.whole[:6])

    weights = train(examples, 300, np.random.default_rng(0), classes=False)
    seen = forward(weights, *standardised(weights, examples.pixels, examples.whole))
    x = np.column_stack([seen.changes.reshape(-1, 9), np.ones(len(seen.changes))])
    forms, has_cast = examples.error_forms, examples.has_cast > 0
    left = np.einsum("ni,nij,nj->n", x, forms, x)
    assert np.sqrt(left[has_cast]).mean() < 0.6 * np.sqrt(forms[has_cast, 9, 9]).mean()
    assert np.mean((seen.cast_log_odds > 0) == has_cast) > 0.9

    seeing, misled = seeing_and_misled([weights], cast(sources[0].pixels, (1.5, 1, 0.5)))
    assert not seeing.is_none
    assert np.array_equal(seeing.change, misled.change)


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
