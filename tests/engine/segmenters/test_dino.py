from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import eigenregions as er
from eigenregions.db.queries.groups import training_photo_ids
from eigenregions.engine.basis.fit import fit
from eigenregions.engine.features.dinov2 import PatchFeatures
from eigenregions.engine.scenes.scene import scene
from eigenregions.engine.segmenters.dino import DINO
from eigenregions.engine.segmenters.table import SegmenterSpec
from eigenregions.engine.workflows.apply.segmenting import segment_files
from eigenregions.engine.workflows.photo_work import open_photos
from eigenregions.engine.workflows.study.plan import pinned_sources
from tests.engine.segmenters.test_every_segmenter import (
    assert_numbered_in_reading_order,
    pictures,
)
from tests.pretrained import need_dinov2


def features_of(kinds, noise=0.02):
    """Patches of one kind point the same way, and those of other kinds at right angles."""
    patches = np.eye(384)[kinds] + np.random.default_rng(0).normal(0, noise, (*kinds.shape, 384))
    return PatchFeatures(patches.astype(np.float32), np.zeros(384, np.float32))


@given(picture=pictures, data=st.data())
def test_any_small_picture_and_any_valid_values_give_regions(picture, data):
    values = {p.name: data.draw(st.floats(*p.valid)) for p in DINO.parameters}
    regions = SegmenterSpec.of("dino", values).segment(
        picture, features_of(np.arange(108).reshape(9, 12) % 5, noise=0.3)
    )
    assert_numbered_in_reading_order(regions, picture)
    assert regions.max() < 64


def test_features_join_what_colour_parts_and_colour_places_the_edge():
    picture = np.full((96, 128, 3), (60, 140, 50), np.uint8)
    picture[:, :43], picture[::2, :43] = 250, 10  # black and white stripes, like one cow
    kinds = np.tile(np.arange(16) >= 5, (12, 1)).astype(int)  # the patches' edge is at 40
    regions = SegmenterSpec("dino").segment(picture, features_of(kinds))
    assert np.array_equal(regions, np.tile(np.arange(128) >= 43, (96, 1)))


def test_it_finds_cows_that_colour_does_not(shared):
    need_dinov2()
    fits = {"dino": [], "kmeans": []}
    for path in sorted((shared / "photos/objects/masks").iterdir()):
        values = np.asarray(Image.open(path))
        if (values == 4).mean() > 0.1 and len(fits["dino"]) < 6:
            truth = np.where(values == 255, -1, values == 4).astype(np.int8)
            photo = path.parents[1] / "images" / f"{path.stem}.jpg"
            for name, found in fits.items():
                found.append(fit(er.segment(photo, name, working_size=(64, 48)), truth))
    assert np.mean(fits["dino"]) > np.mean(fits["kmeans"]) + 0.2


def test_a_run_a_file_and_a_deleted_cache_give_the_same_regions(workspace, tmp_path):
    need_dinov2()
    library = er.Workspace(workspace.folder)
    library.import_photos(er.write_scenes(tmp_path / "scenes", 2))
    run = library.run(classes="sky", segmenters=["dino", "dino:merge=0.6"], analyses="scores")
    times = run.table("scores").set_index("segmenter")["ms_per_photo"]
    assert times["dino:merge=0.6"] == pytest.approx(times["dino"], rel=0.5)  # features included

    sources = pinned_sources(workspace, 1)[1]
    in_run = [photo.segmentation("dino").regions for photo in open_photos(workspace, sources)]
    for photo, regions in zip(open_photos(workspace, sources), in_run, strict=True):
        photo.cached = {}
        assert np.array_equal(photo.segmentation("dino").regions, regions)
    spec, folder = SegmenterSpec("dino"), tmp_path / "scenes/images"
    written = segment_files([folder], tmp_path / "out", spec, (64, 48))
    from_files = [np.asarray(Image.open(path), np.int32).tobytes() for path in written]
    assert sorted(from_files) == sorted(regions.tobytes() for regions in in_run)


def test_tuning_scores_the_regions_that_the_photos_get(workspace, tmp_path):
    need_dinov2()
    library = er.Workspace(workspace.folder)
    library.import_photos(er.write_scenes(tmp_path / "scenes", 16))
    library.tune("dino", "sky", trials=2)
    with workspace.read() as cursor:
        training = training_photo_ids(cursor)
    photos = library.sql("FROM results.masks WHERE class = 'sky' AND share >= 0.01")
    fits = []
    for name in photos[photos["photo_id"].isin(training)]["photo"]:
        (path,) = (tmp_path / "scenes/images").glob(f"{Path(name).stem}.*")
        truth = scene(int(path.stem[-3:]))[1].resized((64, 48)).truth("sky")
        fits.append(fit(er.segment(path, "dino", working_size=(64, 48))[2::5, 2::5], truth))
    trials = library.sql("FROM results.trials").set_index("segmenter")
    assert trials.loc["dino", "fit"] == pytest.approx(np.mean(fits), abs=0.02)
