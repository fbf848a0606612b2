import subprocess
import sys

import numpy as np
import pytest
from sklearn.svm import SVC

from eigenregions.engine.masks.legend import NO, UNKNOWN, YES, Legend
from eigenregions.engine.masks.mask import Mask
from eigenregions.engine.models.detectors import examples as kinds
from eigenregions.engine.models.detectors.builtin import detect
from eigenregions.engine.models.detectors.cascade import cascade_margins, fit_cascade
from eigenregions.engine.models.detectors.described import Described
from eigenregions.engine.models.detectors.examples import (
    BLUISH_CAST,
    PURE_BLUE_SKY,
    derive_examples,
)
from eigenregions.engine.models.detectors.learners import fit_cast_detector, fit_sky_detector
from eigenregions.engine.photos.colour import BLUISH_GAINS, bluish_gains, cast
from eigenregions.engine.photos.read import read_photo, working_image
from eigenregions.engine.scenes.scene import scene
from tests.conftest import ROOT

BLUE, GREY, BROWN = (90, 140, 220), (200, 200, 200), (120, 90, 50)


def derived(top, share, name="sky", tags=()):
    """The examples of a picture whose upper `share` has one colour and class."""
    values = (np.indices((240, 320))[0] >= 240 * share).astype(np.int32)
    legend = Legend({0: (name,), 1: ("soil",)})
    pixels, mask = np.array([top, BROWN], np.uint8)[values], Mask(values, legend, legend.classes)
    return derive_examples(pixels, mask, tags, np.random.default_rng(0))


def test_a_cast_multiplies_light_and_clips():
    # Level 128 is 0.2159 of white; times 0.75 and 1.45, that encodes as 112 and 152.
    pixels = np.array([[[128] * 3, [255] * 3, [0] * 3]], np.uint8)
    assert cast(pixels, BLUISH_GAINS).tolist() == [[[112, 128, 152], [225, 255, 255], [0, 0, 0]]]
    levels = np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)
    np.testing.assert_array_equal(cast(levels, bluish_gains(0)), levels)


@pytest.mark.parametrize(
    ("colour", "share", "name", "expected"),
    [
        (BLUE, 0.625, "sky", YES),
        (BLUE, 0.5, "sky", UNKNOWN),
        (BLUE, 0.375, "sky", NO),
        (GREY, 0.9, "sky", NO),
        (BLUE, 0.9, "water", NO),
        (BLUE, 0.9, "unknown", UNKNOWN),
    ],
)
def test_what_counts_as_pure_blue_sky(colour, share, name, expected):
    assert derived(colour, share, name)[0].pure_blue_sky == expected


def test_crops_of_blue_sky_are_positives_and_water_and_casts_are_negatives():
    def labels(examples, kind):
        return {(e.pure_blue_sky, e.bluish_cast) for e in examples if e.kind == kind}

    assert labels(derived(BLUE, 0.375), kinds.SKY_CROP) == {(YES, NO)}
    assert labels(derived(BLUE, 0.375, "water"), kinds.WATER_CROP) == {(NO, NO)}
    assert labels(derived(GREY, 0.9), kinds.STANDARD_CAST) == {(NO, YES)}
    assert labels(derived(BLUE, 0.9), kinds.STANDARD_CAST) == {(UNKNOWN, YES)}


def test_tags_outrank_masks_and_nothing_is_derived_from_a_photo_with_a_cast():
    assert derived(GREY, 0.1, tags=[PURE_BLUE_SKY])[0].pure_blue_sky == YES
    (only,) = derived(BLUE, 0.9, tags=[BLUISH_CAST])
    assert (only.kind, only.pure_blue_sky, only.bluish_cast) == (kinds.TAGGED, NO, YES)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (0, 0, 255), (255, 0, 0)])
@pytest.mark.parametrize("shape", [(1, 1), (3, 480)])
def test_flat_and_tiny_photos_give_finite_features_and_scores(colour, shape):
    pixels = np.full((*shape, 3), colour, np.uint8)
    for example in derive_examples(pixels, None, (), np.random.default_rng(3)):
        found, described = detect(example.working), Described.of(example)
        for rows in described.light, described.sky, described.overall, described.pooled:
            assert np.isfinite(rows).all()
        assert 0 <= found.pure_blue_sky <= 1
        assert 0 <= found.bluish_cast <= 1


def two_clouds(seed, count, gap=1.5):
    positive = np.arange(count) % 2 == 0
    noise = np.random.default_rng(seed).normal(size=(count, 6))
    return noise + gap * positive[:, None] * [1, 1, 1, 0, 0, 0], positive


def test_the_cast_detector_keeps_to_its_false_alarms_on_new_samples():
    features, positive = two_clouds(0, 40_000)
    detector = fit_cast_detector(features, positive, ~positive, np.arange(40_000) // 2, seed=0)
    flagged = detector.scores(two_clouds(1, 40_000)[0]) > 0
    assert flagged[~positive].mean() == pytest.approx(0.005, abs=0.002)
    assert flagged[positive].mean() == pytest.approx(0.5, abs=0.1)  # the clouds are 2.6 apart


def test_the_sky_detectors_arrays_score_as_scikit_learn_does():
    features, positive = two_clouds(0, 300)
    detector = fit_sky_detector(features, positive, np.arange(300), seed=0)
    points = features * detector.scale
    theirs = SVC(gamma=1, class_weight="balanced").fit(points, positive).decision_function(points)
    assert np.ptp(detector.scores(features) - theirs) < 1e-6  # the threshold alone differs


def test_each_stage_of_the_cascade_passes_on_less_and_an_easy_task_needs_one():
    features, positive = two_clouds(0, 2000, gap=1)
    cascade = fit_cascade(features, positive, ~positive, np.arange(2000), seed=0)
    passed = cascade_margins(cascade, features) > 0
    assert len(cascade) == 3
    assert {0, 1, 2} <= set(cascade[0].columns)
    assert passed[0, positive].mean() == pytest.approx(0.98, abs=0.005)
    assert not (passed[1:] & ~passed[:-1]).any()
    assert passed[2, ~positive].mean() <= 0.005
    easy = two_clouds(0, 2000, gap=20)[0]
    assert len(fit_cascade(easy, positive, ~positive, np.arange(2000), seed=0)) == 1


def test_the_built_in_detectors_tell_a_cast_from_a_blue_sky():
    scenes = [scene(number)[0] for number in range(12)]
    untouched = [detect(working_image(pixels)).bluish_cast for pixels in scenes]
    bluish = [detect(working_image(cast(pixels, BLUISH_GAINS))).bluish_cast for pixels in scenes]
    assert sorted(untouched)[-2] < 0.5 < np.median(bluish)
    sky = detect(derived(BLUE, 0.85)[0].working)
    assert sky.bluish_cast < 0.5 < sky.pure_blue_sky
    assert detect(derived(GREY, 0.85)[0].working).pure_blue_sky < 0.5


def test_the_built_in_detectors_load_neither_numba_nor_scikit_learn():
    code = (
        "import sys, numpy; from eigenregions.engine.models.detectors.builtin import detect;"
        "detect(numpy.zeros((48, 64, 3), 'u1'));"
        "sys.exit(len({'numba', 'sklearn'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_built_in_cast_detector_on_real_lighting_that_it_never_saw(shared):
    def flagged(folder):
        photos = map(read_photo, sorted((shared / "lighting" / folder).iterdir()))
        return np.mean([detect(working_image(photo.pixels)).bluish_cast > 0.5 for photo in photos])

    assert flagged("right") <= 0.01
    assert flagged("indoor") > 0.6  # a fifth of these are hardly bluish
