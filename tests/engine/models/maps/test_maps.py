"""The map classifier's parts, against scikit-learn, SciPy and cases worked by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from eigenregions.engine.errors import InputError
from eigenregions.engine.features.classic import (
    LOCAL_FEATURES,
    classic_features,
    local_mean,
    scaled,
)
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from eigenregions.engine.models.maps.assess import count_answers, report_rows
from eigenregions.engine.models.maps.augment import LabelledPhoto, augmented
from eigenregions.engine.models.maps.edges import follow_edges
from eigenregions.engine.models.maps.files import (
    BUILTIN_PATH,
    SavedModel,
    builtin_model,
    read_model,
)
from eigenregions.engine.models.maps.fit import TrainingSet, fit_model
from eigenregions.engine.models.maps.model import Prediction
from eigenregions.engine.models.rich_regions import pooled_features
from eigenregions.engine.photos.read import read_photo
from eigenregions.engine.runtime.workers import threads
from eigenregions.engine.scenes.scene import scene
from eigenregions.engine.stats.rates import iou, rate
from scripts.build_model import read_examples


def answers(model, photo):
    return count_answers(model.predict(photo.pixels), photo)


def patch(seed, *, labelled_elsewhere=False):
    """A red box on noise. Its truth is the box, or another box that has nothing to do with it."""
    rng = np.random.default_rng(seed)
    pixels = rng.integers(60, 120, (60, 80, 3), np.uint8)
    boxes = np.zeros((2, 60, 80), bool)
    boxes[:, :30, :40] = True
    drawn, other = (np.roll(box, rng.integers(240, size=2), (0, 1)) for box in boxes)
    pixels[drawn] = (220, 30, 30)
    return LabelledPhoto(pixels, (other if labelled_elsewhere else drawn)[None].astype(np.int8))


def fitted(examples, jobs=1, copies=60):
    photos = TrainingSet.in_memory(("box",), ["d"] * len(examples), examples)
    with threads(jobs) as workers:
        return fit_model(photos, copies=copies, seed=0, workers=workers)


def test_surroundings_are_a_gaussian_mean_some_cells_away():
    planes = np.random.default_rng(0).random((1, 40, 40), np.float32)
    expected = gaussian_filter(planes[0], 1.5)
    assert np.allclose(
        local_mean(planes, 1.5, 3, -2)[0, 10:25, 12:27], expected[13:28, 10:25], atol=1e-3
    )


@given(
    st.sampled_from([1, 2, 7, 480]), st.sampled_from([1, 3, 50, 480]), st.sampled_from([0, 1, 255])
)
def test_any_shape_and_any_flat_colour_gives_probabilities(height, width, level):
    prediction = builtin_model().predict(np.full((height, width, 3), level, np.uint8))
    assert all(0 <= score <= 1 for score in prediction.scores().values())
    for chances in prediction.maps().values():
        assert chances.shape == (height, width)
        assert ((chances >= 0) & (chances <= 1)).all()


def test_features_hardly_depend_on_resolution():
    pixels = scene(1)[0]
    small, large = (
        classic_features(pixels).features,
        classic_features(scaled(pixels, (480, 360))).features,
    )
    assert np.corrcoef(small.ravel(), large.ravel())[0, 1] > 0.99


def test_edges_follow_the_photo_within_a_cell():
    pixels = np.zeros((60, 120, 3), np.uint8)
    pixels[:, 63:] = (90, 140, 250)
    inside = (pixels[..., 2] > 0).astype(np.float32)
    (chances,) = follow_edges(scaled(inside, (12, 6))[None], pixels)
    assert np.abs(chances - inside).max() < 0.1
    assert np.abs(scaled(scaled(inside, (12, 6)), (120, 60)) - inside).max() > 0.4


@pytest.mark.parametrize(("patches", "score"), [(5, 0.1), (15, 0.9)])
def test_a_score_says_whether_the_class_covers_one_percent(patches, score):
    chances = np.where(np.arange(1000) < patches, 0.9, 0.1).reshape(1, 25, 40)
    assert Prediction(("c",), scene(0)[0], chances).scores() == {"c": score}


@given(st.integers(0, 10_000))
def test_truth_stays_on_its_pixels_in_a_variant(seed):
    copy = augmented(patch(seed), patch(seed + 1), ["box"], np.random.default_rng(seed))
    red = copy.pixels[..., 0] > 2.5 * copy.pixels[..., 1].astype(float)
    assert (red == (copy.truth[0] == YES)).mean() > 0.85


def test_a_model_learns_and_does_not_depend_on_threads():
    examples = [patch(seed) for seed in range(14)]
    one, two = fitted(examples), fitted(examples, jobs=2)
    assert iou(answers(one, patch(99))[0, 0]) > 0.9
    assert np.array_equal(
        one.predict(patch(99).pixels).patches, two.predict(patch(99).pixels).patches
    )


def test_shuffled_masks_give_maps_at_chance():
    model = fitted([patch(seed, labelled_elsewhere=True) for seed in range(30)])
    tests = [patch(seed, labelled_elsewhere=True) for seed in range(100, 140)]
    assert rate(sum(answers(model, photo) for photo in tests)[0, 0]) == pytest.approx(0.5, abs=0.06)


def test_a_class_without_counterexamples_is_refused():
    examples = [
        LabelledPhoto(photo.pixels, np.where(photo.truth, YES, UNKNOWN).astype(np.int8))
        for photo in map(patch, range(5))
    ]
    with pytest.raises(InputError, match="anything but 'box'"):
        fitted(examples, copies=10)


def test_small_data_sets_and_rare_classes_get_more_turns():
    shows = (np.arange(100) == 0)[:, None]
    chances = TrainingSet(("rare",), ["large"] * 96 + ["small"] * 4, shows, list).chances()
    assert chances[99] / chances[50] == pytest.approx((96 / 4) ** 0.5)
    assert chances[0] > 0.3


def test_unknown_pixels_are_not_counted():
    truth = np.full((3, 240, 320), UNKNOWN, np.int8)
    truth[0, :10], truth[0, -20:] = YES, NO
    counts = answers(builtin_model(), LabelledPhoto(scene(1)[0], truth))
    assert counts[0, 0].reshape(2, 2).sum(axis=1).tolist() == [3200, 6400]
    assert not counts[1:].any()


def test_report_by_hand():
    counts = np.zeros((2, 2, 2, 4), int)
    counts[:, 0] = [[30, 10, 20, 40], [1, 0, 1, 3]]
    seen, absent = report_rows(["seen", "absent"], counts, np.arange(2))
    assert (seen["iou"], seen["rate"], seen["low"]) == (0.5, 0.875, None)
    assert (absent["iou"], absent["reason"]) == (None, "no test photo shows the class")


def test_marking_everything_scores_nothing_where_only_the_class_is_known():
    counts = np.broadcast_to([50, 0, 0, 0], (12, 1, 2, 4))
    (row,) = report_rows(["cow"], counts, np.arange(12))
    assert (row["iou"], row["iou_low"], row["photos"]) == (None, None, 12)
    assert "not the class" in row["reason"]


def test_regions_pool_their_cells_even_with_one_pixel():
    patches = np.random.default_rng(0).random((40, 6, 8), np.float32)
    regions = np.zeros((6, 8), np.int32)
    regions[2, 3] = 1
    rest, pixel = pooled_features(patches, regions)
    photo = patches[:, regions == 0]
    assert np.allclose(
        rest, [*photo.mean(1), *photo[:LOCAL_FEATURES].std(1), np.log(47 / 48)], atol=1e-4
    )
    assert np.allclose(pixel[:-1], [*patches[:, 2, 3], *[0] * LOCAL_FEATURES], atol=1e-3)


def test_a_model_survives_its_file(tmp_path):
    (tmp_path / "m.npz").write_bytes(SavedModel(builtin_model(), ["d"], 7, []).encode())
    saved, pixels = read_model(tmp_path / "m.npz"), scene(1)[0]
    assert (saved.datasets, saved.photos) == (["d"], 7)
    assert np.array_equal(
        saved.model.predict(pixels).patches, builtin_model().predict(pixels).patches
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda layer: {},
        lambda layer: {"layer 17": np.array([{}], object)},
        lambda layer: {"layer 17": layer * np.nan},
        lambda layer: {"layer 17": layer[:, 3:]},
        lambda layer: {"layer 17": np.zeros(10**7)},
    ],
)
def test_a_spoilt_model_is_refused(tmp_path, spoil):
    with np.load(BUILTIN_PATH) as archive:
        arrays = dict(archive)
    last = spoil(arrays.pop("layer 17"))
    np.savez_compressed(tmp_path / "m.npz", **arrays, **last)
    with pytest.raises(InputError, match="not a model"):
        read_model(tmp_path / "m.npz")


def test_the_built_in_model_is_small_and_from_permitted_sources():
    assert BUILTIN_PATH.stat().st_size < 2_000_000
    assert set(read_model(BUILTIN_PATH).datasets) == {"scenes", "people", "portraits"}


def test_the_built_in_model_on_a_data_set_that_it_never_saw(shared):
    counts = sum(answers(builtin_model(), photo) for _, photo in read_examples("objects")[::4])
    assert (iou(counts[:, 0]) > [0.7, 0.7, 0.25]).all()


def test_the_built_in_model_finds_sky_in_a_larger_photo(shared):
    pixels = read_photo(shared / "formats/annotations/ade20k/images/ADE_val_00000002.jpg").pixels
    sky = builtin_model().predict(pixels).maps()["sky"]
    assert (sky > 0.5).mean() == pytest.approx(0.473, abs=0.05)
