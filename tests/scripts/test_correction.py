from dataclasses import replace

import numpy as np
import pytest

from eigenregions.engine.correct import by_class
from eigenregions.engine.correct.correction import Correction
from eigenregions.engine.correct.error import colour_error
from eigenregions.engine.correct.learned.model import LearnedModel, builtin_correction
from eigenregions.engine.correct.subjects import CLASSES
from eigenregions.engine.correct.table import CLASSIC_METHODS
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.models.model_file import read_model_file
from eigenregions.engine.photos.colour import cast
from eigenregions.engine.photos.read import working_image
from eigenregions.engine.scenes.scene import scene
from scripts import train_correction
from scripts.correction.choices import errors_by_class
from scripts.correction.examples import Source, draw_examples, principal_components
from scripts.correction.fit import Batch, Recipe, initial_weights, loss_and_gradients
from scripts.correction.loss import error_form
from scripts.correction.simulate import random_cast, wrong_preset
from scripts.correction.training import train
from tests.pretrained import need_dinov2


def source(number):
    pixels, mask = scene(number)
    return Source(pixels, np.array([mask.truth(name) == YES for name in CLASSES], np.float32))


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = {
        name: values.astype(float) for name, values in initial_weights(6, 5, Recipe(), rng).items()
    }
    roots = rng.normal(0, 5, (4, 10, 10))
    roots[2] = 0  # a photo without a cast
    cues = rng.normal(size=(4, 7, 6)), rng.normal(size=(4, 5)), rng.normal(size=(4, 7, 3))
    batch = Batch(*cues, roots @ roots.swapaxes(1, 2))
    loss, gradients = loss_and_gradients(weights, batch, Recipe())
    for name, values in weights.items():
        step = rng.normal(0, 1e-7, values.shape)
        moved = loss_and_gradients(weights | {name: values + step}, batch, Recipe())[0]
        assert moved - loss == pytest.approx(np.sum(gradients[name] * step), rel=1e-2, abs=1e-11)


def test_the_training_loss_is_close_to_ciede2000():
    right = working_image(scene(1)[0]) // 3 * 2
    wrong, correction = cast(right, (1.2, 1, 0.8)), Correction.for_light(np.array([1.1, 1, 0.9]))
    x = np.append(correction.change, 1)
    expected = colour_error(correction.apply(wrong), right)
    assert np.sqrt(x @ error_form(wrong, right) @ x) == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize("kind", ["auto", "content"])
def test_a_model_learns_and_its_file_gives_the_same_answer(kind, tmp_path):
    sources = [source(number) for number in range(4)]
    projection = None
    if kind == "content":
        need_dinov2()
        projection = principal_components(sources)
    examples = draw_examples(sources, [random_cast, wrong_preset] * 5, projection, seed=0)
    again = draw_examples(sources, [random_cast], projection, seed=0).whole
    assert np.array_equal(again, examples.whole[: len(again)])

    recipe = Recipe(steps=150, pixel_width=16, width=32)
    model = train(examples, projection, [recipe] * 2)
    right = sources[1].pixels
    wrong = cast(right, (1.5, 1, 0.5))
    correction, log_odds = model.estimate(wrong)
    assert colour_error(correction.apply(wrong), right) < 0.6 * colour_error(wrong, right)
    assert log_odds > model.estimate(right)[1]

    (tmp_path / "model.npz").write_bytes(model.encode())
    read = read_model_file(tmp_path / "model.npz", {kind: LearnedModel.from_file})
    assert read.estimate(wrong)[0].change == pytest.approx(correction.change, abs=1e-3)


def test_the_script_writes_all_three_files(tmp_path, monkeypatch):
    need_dinov2()
    lit = source(2)
    sources = [source(0), source(1), replace(lit, wrong=[cast(lit.pixels, (1.4, 1, 0.6))])]
    quick = {
        kind: [replace(recipe, steps=3) for recipe in recipes]
        for kind, recipes in train_correction.RECIPES.items()
    }
    monkeypatch.setattr(train_correction, "training_sources", lambda: sources)
    monkeypatch.setattr(train_correction, "RECIPES", quick)
    monkeypatch.setattr(train_correction, "builtin_path", lambda kind: tmp_path / f"{kind}.npz")
    monkeypatch.setattr(train_correction.cv2, "setNumThreads", lambda _: None)
    monkeypatch.setattr(by_class, "PATH", tmp_path / "by_class.npz")
    train_correction.main()
    assert set(by_class.builtin_choices.__wrapped__().values()) <= {*CLASSIC_METHODS, "uncorrected"}
    for kind in quick:
        made = read_model_file(tmp_path / f"{kind}.npz", {kind: LearnedModel.from_file})
        shipped = builtin_correction(kind)
        assert len(made.networks) == len(shipped.networks)
        assert made.pixel_scaling.shape == shipped.pixel_scaling.shape
        assert np.isfinite(made.estimate(lit.pixels)[0].change).all()


def test_every_photo_enters_the_table_of_classes_twice():
    table = errors_by_class([source(number) for number in range(3)], np.random.default_rng(0))
    assert sum(table.about["photos"]) == 6
    assert table.arrays["errors"].shape == (len(table.about["classes"]), 6)
    assert "uncorrected" in table.about["methods"]
