import numpy as np
import pytest

from eigenregions.engine.correct.auto.content import CLASSES
from eigenregions.engine.correct.auto.network import forward, standardised
from eigenregions.engine.correct.correction import Correction
from eigenregions.engine.correct.error import colour_error
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.photos.colour import cast
from eigenregions.engine.photos.read import working_image
from eigenregions.engine.scenes.scene import scene
from scripts.correction.fit import (
    TrainingCues,
    error_form,
    initial_weights,
    loss_and_gradients,
)
from scripts.correction.training import Source, draw_examples, train
from tests.engine.correct.test_auto import seeing_and_misled


def source(number):
    pixels, mask = scene(number)
    return Source(pixels, np.array([mask.truth(name) == YES for name in CLASSES], np.float32))


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = {name: values.astype(float) for name, values in initial_weights(6, 5, rng).items()}
    roots = rng.normal(0, 5, (4, 10, 10))
    cues = rng.normal(size=(4, 7, 6)), rng.normal(size=(4, 5))
    batch = TrainingCues(*cues, roots @ roots.swapaxes(1, 2), np.array([1.0, 1, 0, 1]))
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
