"""Frames of a video count as one observation, whether or not anybody says that they are."""

import numpy as np
import pytest
from PIL import Image

import eigenregions as er
from eigenregions.engine.photos.sequences import frame_groups, mask_sketch
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.evaluate.streets import evaluated, write_streets


def scene(random):
    return random.integers(3, size=(4, 4)).repeat(18, 0).repeat(24, 1)


def groups_of(masks):
    sketches = np.array([np.frombuffer(mask_sketch(mask), np.uint8) for mask in masks])
    return frame_groups(sketches, [f"frame{number}" for number in range(len(masks))])


@pytest.mark.parametrize(("videos", "frames"), [(1, 60), (3, 20), (20, 4)])
def test_masks_that_drift_form_one_group_for_each_video(videos, frames):
    random = np.random.default_rng(0)
    firsts = [scene(random) for _ in range(videos)]
    masks = [np.roll(first, step, axis=1) for first in firsts for step in range(frames)]
    assert groups_of(masks).tolist() == np.repeat(range(videos), frames).tolist()


@pytest.mark.parametrize("count", [1, 2, 12, 300])
def test_masks_that_are_alike_in_no_order_stay_apart(count):
    random = np.random.default_rng(0)
    rows, columns = np.ogrid[-36:36, -48:48]
    lungs = [np.hypot(rows, columns) < radius for radius in random.uniform(20, 30, count)]
    healthy_first = [np.zeros((72, 96), int)] * count + [scene(random) for _ in range(count)]
    for masks in lungs, healthy_first:
        assert len(set(groups_of(masks))) == len(masks)


def test_three_videos_of_masks_give_no_verdict_unless_their_groups_are_given():
    random = np.random.default_rng(0)
    firsts = [scene(random) for _ in range(3)]
    masks = [np.roll(first, step, axis=1) for first in firsts for step in range(12)]
    maps = {f"off by {n}": [np.roll(mask, n, axis=0) for mask in masks] for n in (1, 2)}
    with pytest.warns(UserWarning, match="the 36 count as 3"):
        assert er.evaluate(masks, maps, classes=list("abc")).scores["verdict"].isna().all()
    given = er.evaluate(masks, maps, classes=list("abc"), groups=range(36))
    assert given.scores["verdict"][:2].tolist() == ["best", "behind"]


def test_a_folder_has_the_near_copies_and_the_scores_of_its_import(workspace, tmp_path):
    photos = sorted(write_streets(tmp_path).glob("streets/*/images/*"))
    for number, path in enumerate(photos[4:]):
        Image.open(photos[number % 4]).save(path, quality=60 + number)
    models = tmp_path / "good", tmp_path / "poor"
    _, from_folder = evaluated(workspace, tmp_path / "streets", *models)
    import_paths(workspace, [tmp_path / "streets"])
    _, imported = evaluated(workspace, "streets", *models)
    assert from_folder.photos["photo_group"].nunique() == 4
    assert from_folder.scores.equals(imported.scores)
    assert from_folder.scores["verdict"].isna().all()
