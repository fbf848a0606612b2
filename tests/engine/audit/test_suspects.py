import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from eigenregions.engine.audit.suspects import NOTHING, SUSPECT, judge, skill, suspect_scores
from eigenregions.engine.masks.legend import Legend
from eigenregions.engine.masks.mask import Mask

CLASSES = ["road", "sky", "water"]
ROAD, SKY, WATER, OTHER, UNKNOWN = range(5)
LEGEND = Legend(dict(enumerate((name,) for name in [*CLASSES, "other", "unknown"])))


def street():
    values = np.full((24, 32), OTHER, np.int32)
    values[:8, :22], values[15:], values[10:20, 3:9] = SKY, ROAD, OTHER
    return values


def judged(values, photo=None, looked_for=CLASSES, learnt=CLASSES):
    scores = np.eye(5, dtype=np.float32)[street() if photo is None else photo][..., :3]
    return judge(Mask(values.copy(), LEGEND, frozenset(looked_for)), scores, CLASSES, learnt)


def replaced(old, new):
    return np.where(street() == old, np.int32(new), street())


def test_a_right_mask_raises_no_doubt():
    found = judged(street())
    assert (found.reason, found.agreement, found.place.any()) == (NOTHING, 1, False)
    assert found.strength < 0.01


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (street()[::-1], "fits better upside down"),
        (street()[:, ::-1], "fits better mirrored"),
        (street()[::-1, ::-1], "fits better turned by 180 degrees"),
        (np.pad(street(), ((3, 0), (0, 0)), "edge")[:24], "fits better moved 12% up"),
        (np.pad(street(), ((0, 0), (8, 0)), "edge")[:, :32], "fits better moved 25% left"),
        (replaced(ROAD, WATER), "this water looks like road"),
        (replaced(SKY, OTHER), "sky is left unlabelled here"),
        (replaced(SKY, UNKNOWN), "sky is left unlabelled here"),
        (replaced(OTHER, WATER), "this does not look like water"),
    ],
)
def test_each_damage_is_named(values, reason):
    found = judged(values)
    assert found.reason == reason
    assert found.strength > 1


def test_the_place_is_where_the_mask_is_wrong():
    np.testing.assert_array_equal(judged(replaced(SKY, OTHER)).place, street() == SKY)


@pytest.mark.parametrize("unmarked", [OTHER, UNKNOWN])
def test_a_class_that_was_not_looked_for_is_not_missed(unmarked):
    assert judged(replaced(SKY, unmarked), looked_for=["road", "water"]).reason == NOTHING


def test_a_class_that_the_model_has_not_learnt_is_not_judged():
    assert judged(replaced(ROAD, WATER), learnt=["road", "sky"]).reason == NOTHING


def test_a_confusion_that_recurs_counts_for_less_than_a_single_one():
    right, wet, bare = map(judged, [street(), replaced(ROAD, WATER), replaced(SKY, OTHER)])
    alone = suspect_scores([wet, bare, *[right] * 30])
    among = suspect_scores([wet, bare, *[wet] * 5, *[right] * 30])
    assert among[0] < alone[0]
    assert among[1] == alone[1] > SUSPECT > alone[2]


def test_skill_is_cohens_kappa():
    masks = [street(), street()[::-1], replaced(ROAD, WATER)]
    expected = cohen_kappa_score(np.ravel(masks), np.tile(street().ravel(), 3))
    assert skill(list(map(judged, masks))) == pytest.approx(expected)
