from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from eigenregions.engine.basis.fit import fit
from eigenregions.engine.masks.legend import NO, YES
from eigenregions.engine.segmenters.table import SEGMENTERS, SegmenterSpec

every_segmenter = pytest.mark.parametrize("name", [name for name in SEGMENTERS if name != "dino"])
pictures = arrays(np.uint8, st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(3)))


def assert_numbered_in_reading_order(regions, picture):
    assert regions.dtype == np.int32
    assert regions.shape == picture.shape[:2]
    numbers, first_pixels = np.unique(regions, return_index=True)
    assert numbers.tolist() == list(range(len(numbers)))
    assert (np.diff(first_pixels) > 0).all()


@every_segmenter
@given(picture=pictures, data=st.data())
def test_any_small_picture_and_any_valid_values_give_regions(name, picture, data):
    values = {
        p.name: data.draw((st.integers if p.type is int else st.floats)(*p.valid))
        for p in SEGMENTERS[name].parameters
    }
    assert_numbered_in_reading_order(SegmenterSpec.of(name, values).segment(picture), picture)


@every_segmenter
def test_each_end_of_each_range_works(name, workings):
    picture = workings[0][:24, :32]
    for p in SEGMENTERS[name].parameters:
        for value in p.valid:
            regions = SegmenterSpec.of(name, {p.name: value}).segment(picture)
            assert_numbered_in_reading_order(regions, picture)


@every_segmenter
def test_regions_depend_on_neither_thread_nor_memory_layout(name, workings):
    picture = workings[1].copy()
    frozen = picture.copy()
    frozen.flags.writeable = False
    layouts = [picture, frozen, np.asfortranarray(picture), picture[::-1].copy()[::-1]]
    with ThreadPoolExecutor(2) as executor:
        first, *others = executor.map(SegmenterSpec(name).segment, layouts)
    assert all(np.array_equal(first, other) for other in others)
    assert np.array_equal(picture, workings[1])


@pytest.mark.parametrize("name", ["kmeans", "edgeflow", "felzenszwalb", "meanshift"])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_picture_is_one_region(name, level):
    assert not SegmenterSpec(name).segment(np.full((48, 64, 3), level, np.uint8)).any()


@pytest.mark.parametrize("text", ["kmeans", "edgeflow", "felzenszwalb:sigma=0", "meanshift"])
@pytest.mark.parametrize("scale", [1, 4])
def test_flat_quadrants_are_found(text, scale, quadrants):
    picture, regions = (a.repeat(scale, axis=0).repeat(scale, axis=1) for a in quadrants)
    wrong = np.sum(SegmenterSpec.parse(text).segment(picture) != regions)
    assert wrong <= (4 if text == "edgeflow" else 0)  # its flows blur where four boundaries meet


@pytest.mark.parametrize(
    "text", ["slic:n_segments=4", "quickshift:max_dist=20", "watershed:markers=4"]
)
def test_scikit_images_segmenters_find_a_quadrant(text, quadrants):
    picture, regions = quadrants
    truth = np.where(regions == 3, YES, NO).astype(np.int8)
    assert fit(SegmenterSpec.parse(text).segment(picture), truth) > 0.85


def test_the_grid_is_four_by_three_tiles(workings):
    tiles = np.kron(np.arange(12).reshape(3, 4), np.ones((16, 16), int))
    assert np.array_equal(SegmenterSpec("grid").segment(workings[0]), tiles)
