import numpy as np
import pytest
from skimage import data

from eigenregions.engine.correct import by_class
from eigenregions.engine.correct.subjects import Subjects
from eigenregions.engine.correct.table import CLASSIC_METHODS, METHODS
from eigenregions.engine.photos.colour import cast


@pytest.mark.parametrize(
    ("present", "pure_blue_sky", "bluish_cast", "name"),
    [
        ((1, 1, 1), 0, 0, "skin"),
        ((1, 1, 0), 0, 1, "vegetation under a bluish cast"),
        ((1, 0, 0), 0, 0, "sky"),
        ((1, 0, 1), 1, 0, "pure blue sky"),
        ((0, 0, 0), 0, 0, "no known class"),
    ],
)
def test_a_photo_has_one_class(present, pure_blue_sky, bluish_cast, name):
    maps = np.ones((3, 48, 64)) * np.reshape(present, (3, 1, 1))
    assert by_class.photo_class(Subjects(maps, pure_blue_sky, bluish_cast)) == name
    assert by_class.builtin_choices()[name] in {*CLASSIC_METHODS, "uncorrected"}


@pytest.mark.parametrize("chosen", ["retinex", "grey-edge"])
def test_the_class_chooses_the_classic_method(monkeypatch, chosen):
    monkeypatch.setattr(by_class, "builtin_choices", lambda: {"skin": chosen})
    wrong = cast(data.astronaut(), (1.2, 1, 0.8))
    advice = METHODS["by-class"].advise(wrong)
    assert advice.sentence == f"Saw skin, and applied {chosen}."
    assert np.array_equal(advice.correction.change, METHODS[chosen].advise(wrong).correction.change)


def test_a_pure_blue_sky_is_not_turned_grey():
    sky = np.linspace((50, 110, 210), (140, 185, 240), 240)[:, None].repeat(320, 1).astype(np.uint8)
    advice = METHODS["by-class"].advise(sky)
    assert "pure blue sky" in advice.sentence
    assert advice.correction.is_none
