"""Users' functions as the segmenters of a run."""

import threading

import numpy as np
import pytest

import eigenregions as er
from eigenregions.db.queries.photo_figures import ResultKey
from eigenregions.db.queries.runs import get_run
from eigenregions.db.workspace import Workspace as Storage
from eigenregions.engine.workflows.data.datasets import remove_dataset
from eigenregions.engine.workflows.explore.evidence import open_evidence
from eigenregions.engine.workflows.study.plan import pinned_sources

QUICK = {"classes": "sky", "folds": 2, "analyses": "scores"}


def fits(run):
    return run.table("scores").set_index("segmenter")["fit"]


def test_a_function_scores_as_the_segmenter_that_it_wraps(library):
    lock = threading.Lock()  # does not pickle

    def mine(image):
        with lock:
            regions = er.segment(image, "kmeans", k=4)
        image[:] = 0
        return regions * -7

    run = library.run(segmenters={"kmeans": "kmeans:k=4", "mine": mine}, classes="sky", folds=2)
    assert fits(run)["mine"] == fits(run)["kmeans"] > 0
    assert run.table("scores").set_index("segmenter")["ms_per_photo"]["mine"] > 0
    assert list(fits(library.open_run()).index) == ["human", "kmeans", "mine"]
    assert "kmeans:k=4" in set(library.sql("FROM scores")["segmenter"])
    assert list(library.datasets()["name"]) == ["scenes"]


def test_an_edited_function_is_applied_anew_and_each_run_keeps_its_regions(library):
    rows = [8]
    segmenters = {"mine": lambda image: np.indices(image.shape[:2])[0] < rows[0]}
    first = library.run(segmenters=segmenters, **QUICK)
    rows[0] = 20
    second = library.run(segmenters=segmenters | {"same": segmenters["mine"]}, **QUICK)
    assert fits(second)["same"] == fits(second)["mine"]
    assert fits(first)["mine"] != fits(second)["mine"]

    storage = Storage(library.folder)
    storage.cache.path.unlink()
    for run, expected in (first, 8), (second, 20):
        with storage.read() as cursor:
            record = get_run(cursor, run.id)
        photo_id = int(run.table("photo_scores")["photo_id"].iloc[0])
        (photo,) = open_evidence(storage, record, ResultKey("sky", "mine"), [photo_id])
        assert (photo.work.segmentation("mine").regions[:, 0] == 0).sum() == expected
        assert photo.outcome().pixels is not None
    with pytest.raises(er.InputError, match="given to each run anew"):
        library.run(segmenters="mine", **QUICK)


def test_a_functions_regions_outlive_other_data_sets_and_go_with_their_photos(library, tmp_path):
    run = library.run(segmenters={"mine": lambda image: image[..., 2] > 150}, **QUICK)
    library.import_photos(er.write_scenes(tmp_path / "more", 1, seed=5))
    storage = Storage(library.folder)

    def stored_maps():
        sources = pinned_sources(storage, run.id)[1]
        return [source.maps["mine"].picture for source in sources]

    remove_dataset(storage, "more")
    keys = stored_maps()
    assert all(storage.pictures.get(key) for key in keys)
    remove_dataset(storage, "scenes")
    assert set(stored_maps()) == {None}
    with pytest.raises((er.WorkspaceError, OSError)):
        storage.pictures.get(keys[0])


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda image: None, "returned NoneType"),
        (lambda image: image, r"returned the shape \(48, 64, 3\)"),
        (lambda image: image[..., 0].T, r"returned the shape \(64, 48\)"),
        (lambda image: image[..., 0] / 256, "fractions or NaN"),
        (lambda image: image[..., 0] * np.nan, "fractions or NaN"),
        (lambda image: image[..., 0].astype(str), "whole numbers"),
        (lambda image: (image[..., 0], 3), "returned tuple"),
    ],
)
def test_a_bad_return_value_is_refused_before_a_run_is_recorded(library, function, cause):
    with pytest.raises(er.InputError, match=f"'mine'.*{cause}"):
        library.run(segmenters={"mine": function}, **QUICK)
    assert library.runs().empty


def test_a_functions_own_error_reaches_the_caller_and_names_the_photo(library):
    with pytest.raises(ZeroDivisionError, match=r"on the photo scene-\d+"):
        library.run(segmenters={"mine": lambda image: 1 / 0}, **QUICK)


@pytest.mark.parametrize(
    ("segmenters", "cause"),
    [
        ([lambda image: image], "Give the function a name"),
        ({"kmeans": len}, "built-in"),
        ({"Human": len}, "built-in"),
        ({"a:b": len}, "colon"),
        ([len, len], "Two functions"),
        ({"a": "grid", "b": "grid:rows=3"}, "each segmenter once"),
        ({"human": "grid"}, "each segmenter once"),
        ({"mine": 3}, "a name or a function"),
        (["os:system"], "no segmenter 'os'"),
        ([], "empty"),
    ],
)
def test_names_that_could_mislead_are_refused(library, segmenters, cause):
    with pytest.raises(er.InputError, match=cause):
        library.run(segmenters=segmenters, **QUICK)
