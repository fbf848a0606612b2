"""The decoder, on patch features that the tests make."""

import cv2
import numpy as np
import pytest
from scipy.special import log_expit
from threadpoolctl import threadpool_limits

from eigenregions.engine.errors import InputError
from eigenregions.engine.features.dinov2 import Dinov2Options
from eigenregions.engine.features.pixel import COLOUR_FEATURES, PIXEL_FEATURES, pixel_features
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from eigenregions.engine.models.maps import fit_decoder as fitting
from eigenregions.engine.models.maps.augment import LabelledPhoto
from eigenregions.engine.models.maps.decoded import Tiling
from eigenregions.engine.models.maps.decoder import Batch, Decoder, Tiles
from eigenregions.engine.models.maps.files import SavedModel, read_model
from eigenregions.engine.models.maps.model import Prediction, label_legend

OPTIONS = Dinov2Options(24, (1,))
GREY = np.full((32, 48, 3), 128, np.uint8)
LOOKS = np.random.default_rng(0).normal(size=(151, 384)).astype(np.float32)


def made(kinds):
    """The features of a photo whose patches are `kinds`, and the kind of each pixel."""
    kinds = np.broadcast_to(kinds, (4, 6))
    return LOOKS[kinds], kinds.repeat(8, 0).repeat(8, 1)


def fitted(classes, examples):
    rng, samples = np.random.default_rng(0), []
    for pixels, patches, truth in examples:
        photo, tiling = LabelledPhoto(pixels, np.int8(truth)), Tiling.of(patches, OPTIONS)
        samples.append(fitting.draw_tiles(photo, patches, tiling, len(examples), rng))
    return fitting.fit_decoder(tuple(classes), samples, OPTIONS, rng)


@pytest.fixture(autouse=True)
def _briefly(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_STEPS", 150)
    monkeypatch.setattr(fitting, "_TILES_PER_BATCH", 48)
    with threadpool_limits(1):
        yield


def test_the_gradient_equals_finite_differences_and_skips_unknown_answers():
    rng = np.random.default_rng(0)
    start = Decoder.untrained(5, 3, np.array([0.2, 0.5]), rng)
    decoder = Decoder(*(part.astype(float) for part in start))
    blend = rng.dirichlet(np.ones(4), (6, 2))
    tiles = Tiles(rng.normal(size=(6, 4, 5)), blend, rng.normal(size=(6, 2, 3)))
    batch = Batch(tiles, rng.choice([YES, NO, UNKNOWN], (6, 2, 2)), rng.random(6))

    def loss(at):
        logits = at.activations(tiles.corners @ at.from_patches, *tiles[1:])[-1].reshape(6, 2, 2)
        right = log_expit(logits) * (batch.truth == YES) + log_expit(-logits) * (batch.truth == NO)
        return -(right.sum(2) * batch.weights[:, None]).mean()

    for name, slope in decoder.gradient(batch)._asdict().items():
        step = 1e-7 * rng.normal(size=slope.shape)
        moved = decoder._replace(**{name: getattr(decoder, name) + step})
        assert loss(moved) - loss(decoder) == pytest.approx(np.sum(slope * step), rel=1e-3), name


def test_tiles_interpolate_as_opencv_does():
    plane, tiling = np.random.default_rng(0).random((3, 5), np.float32), Tiling((5, 3), 8)
    joined = tiling.join(tiling.blend() @ plane.reshape(-1, 1)[tiling.corners()])
    np.testing.assert_allclose(joined[0], cv2.resize(plane, tiling.size_wh), atol=1e-5)
    np.testing.assert_array_equal(tiling.join(tiling.cut(joined)), joined)


def test_a_grey_photo_has_no_colour_features():
    grey = np.random.default_rng(0).integers(256, size=(9, 7, 1), dtype=np.uint8).repeat(3, 2)
    features = pixel_features(grey, (16, 8))
    assert features.shape == (PIXEL_FEATURES, 8, 16)
    varies = np.abs(features).max(axis=(1, 2)) > 1e-5
    assert (
        varies.tolist() == [True] * (PIXEL_FEATURES - COLOUR_FEATURES) + [False] * COLOUR_FEATURES
    )


def test_overlapping_classes_and_those_not_looked_for(tmp_path):
    """Kind 1 is a person and 2 a tie on one. Most photos did not look for ties."""
    patches, kind = made([0, 0, 1, 1, 2, 2])
    unsought = np.full(kind.shape, UNKNOWN)
    examples = [(GREY, patches, [kind > 0, tie]) for tie in (kind == 2, *[unsought] * 3)]
    saved = SavedModel(fitted(["person", "tie"], examples), ["d"], 4, [])
    (tmp_path / "m.npz").write_bytes(saved.encode())
    model = read_model(tmp_path / "m.npz").model
    assert model.pretrained == OPTIONS
    legend = label_legend(model.classes, model.combinations)
    assert legend == {0: ("other",), 1: ("person",), 2: ("tie",), 3: ("person", "tie")}
    assert model.predict(GREY, patches).labels((48, 32))[16, 8::16].tolist() == [0, 1, 3]


def test_a_pole_thinner_than_a_patch_is_found():
    def example(column):
        pixels = GREY.copy()
        pixels[:, column : column + 2] = 20
        return pixels, made(0)[0], [pixels[..., 0] == 20]

    model = fitted(["pole"], [example(column) for column in range(3, 40, 4)])
    pixels, patches, (pole,) = example(21)
    np.testing.assert_array_equal(model.predict(pixels, patches).maps()["pole"] > 0.5, pole)


def test_150_classes_that_fill_their_masks_leave_no_other(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_STEPS", 500)
    photos = [made(np.repeat([first, first + 1], 3)) for first in range(0, 150, 2)]
    every = np.arange(150)[:, None, None]
    model = fitted(map(str, range(150)), [(GREY, each, kind == every) for each, kind in photos])
    assert 0 not in label_legend(model.classes, model.combinations)
    patches, _ = made([149, 149, 0, 0, 77, 77])
    prediction = model.predict(GREY, patches)
    assert prediction.labels((48, 32))[16, 8::16].tolist() == [150, 1, 78]
    assert len(prediction.maps()) == 150


def test_a_class_with_no_counterexample_is_named():
    patches, kind = made([0, 0, 0, 1, 1, 1])
    with pytest.raises(InputError, match="anything but 'cow'"):
        fitted(["cow"], [(GREY, patches, [np.where(kind, YES, UNKNOWN)])])


@pytest.mark.parametrize(
    ("chances", "combinations", "value"),
    [
        ((0.4, 0.3), (), 0),
        ((0.4, 0.3), ((0,), (1,)), 1),
        ((0.6, 0.9), (), 2),
        ((0.6, 0.9), ((), (0,), (1,), (0, 1)), 3),
        ((0.4, 0.9), ((), (0,), (1,), (0, 1)), 2),
    ],
)
def test_a_label_is_the_likeliest_combination(chances, combinations, value):
    planes = np.float32(chances)[:, None, None] * np.ones((4, 6), np.float32)
    labels = Prediction(("a", "b"), GREY, planes, combinations).labels((5, 3))
    np.testing.assert_array_equal(labels, np.full((3, 5), value))
