from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from operator import methodcaller

import numpy as np
import pytest

from eigenregions.engine.features.dinov2 import Dinov2Options, dinov2_features
from eigenregions.engine.photos.write import encode_png
from eigenregions.engine.runtime.workers import Workers, threads
from eigenregions.engine.workflows import photo_work
from eigenregions.engine.workflows.photo_sources import PhotoSource
from eigenregions.engine.workflows.photo_work import map_photo_batches, map_photos, open_photos
from tests.pretrained import need_dinov2

LEVELS = [10, 20, 30, 40, 50]


@pytest.fixture
def sources(workspace):
    flat = (encode_png(np.full((30, 40, 3), level, np.uint8)) for level in LEVELS)
    return [PhotoSource(i, workspace.pictures.put(data)) for i, data in enumerate(flat)]


def level_and_shape(photo):
    return photo.working.max(), photo.working.shape


def total_level(photos):
    return sum(int(photo.working.max()) for photo in photos)


def test_results_come_in_order_with_progress(workspace, sources):
    seen = []
    options = {"size_wh": (8, 6), "batch_size": 2, "progress": lambda *step: seen.append(step)}
    with threads(2) as workers:
        found = list(map_photos(workspace, workers, level_and_shape, sources, stage="A", **options))
        assert list(map_photos(workspace, workers, level_and_shape, [])) == []
    assert found == [(level, (6, 8, 3)) for level in LEVELS]
    assert seen == [("A", done, 5) for done in (0, 2, 4, 5)]


def test_a_batch_gives_one_result(workspace, sources):
    with threads(2) as workers:
        totals = map_photo_batches(workspace, workers, total_level, [sources[:2], sources[2:]])
        assert list(totals) == [30, 120]


def test_what_another_process_computes_is_cached(workspace, sources):
    task = methodcaller("remember", "answer", partial(bytes, 3))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert list(map_photos(workspace, Workers(pool, 1), task, sources)) == [bytes(3)] * 5
    for photo in open_photos(workspace, sources):
        assert photo.remember("answer", pytest.fail) == bytes(3)


def level_plus(photo, extra):
    return int(photo.working.max()) + extra


def test_each_photo_gets_its_arguments(workspace, sources):
    with threads(2) as workers:
        found = list(map_photos(workspace, workers, level_plus, sources, range(5)))
    assert found == [10, 21, 32, 43, 54]


def test_pretrained_features_are_computed_once_and_loaded_only_on_request(
    workspace, sources, monkeypatch
):
    need_dinov2()
    options = Dinov2Options(patches=12, layers=(1,))

    def features(**settings):
        task = methodcaller("pretrained", options)
        with threads(2) as workers:
            found = map_photos(workspace, workers, task, sources, pretrained=[options], **settings)
            return np.array([photo.patches for photo in found])

    first = features()
    (photo,) = open_photos(workspace, sources[:1])
    assert np.allclose(first[0], dinov2_features(photo.pixels, options).patches, atol=0.1)
    assert photo.cached == {}
    with pytest.raises(LookupError):
        photo.pretrained(options)
    for name in "dinov2_features", "load_dinov2":
        monkeypatch.setattr(photo_work, name, pytest.fail)
    assert np.array_equal(features(size_wh=(8, 6)), first)
