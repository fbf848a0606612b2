import cv2
import numpy as np
import pytest
from sklearn.cluster import KMeans

from eigenregions.engine.photos.colour import lab_planes
from eigenregions.engine.segmenters.kmeans import cluster_colours, kmeans


def greys(*levels):
    return np.repeat(np.uint8([levels])[..., None], 3, axis=2)


@pytest.mark.parametrize(("size_wh", "count"), [((64, 48), None), ((601, 450), 2)])
def test_squared_error_is_within_three_percent_of_scikit_learns(workings, size_wh, count):
    ours = theirs = 0
    for working in workings[:count]:
        colours = lab_planes(cv2.resize(working, size_wh)).reshape(3, -1)
        clusters, centres, _ = cluster_colours(colours, 8)
        ours += ((colours.T - centres[clusters]) ** 2).sum(dtype=float)
        peer = KMeans(8, n_init=3, random_state=0).fit(colours.T[:: len(clusters) // 3072])
        theirs -= peer.score(colours.T)
    assert ours < 1.03 * theirs


@pytest.mark.parametrize("size_wh", [(100, 77), (601, 450)])
def test_centres_and_sizes_count_every_pixel_once(workings, size_wh):
    colours = lab_planes(cv2.resize(workings[0], size_wh)).reshape(3, -1)
    clusters, centres, sizes = cluster_colours(colours, 8)
    assert np.array_equal(sizes, np.bincount(clusters))
    means = [np.bincount(clusters, channel) / sizes for channel in colours]
    np.testing.assert_allclose(centres.T, means, atol=1e-3)


def test_a_cluster_need_not_be_connected():
    assert kmeans(greys(0, 255, 0), k=8, d=16).tolist() == [[0, 1, 0]]


def test_centres_merge_only_when_closer_than_d():
    black_and_white = greys(0, 255)  # 100 apart
    assert kmeans(black_and_white, k=2, d=99).tolist() == [[0, 1]]
    assert kmeans(black_and_white, k=2, d=101).tolist() == [[0, 0]]


def test_a_merged_centre_is_weighted_by_area():
    # L is 50.0, 57.9 and 68.8. The first two merge, and end up near the commoner of them.
    assert kmeans(greys(*[119] * 9, 139, 168), k=3, d=16).max() == 1
    assert kmeans(greys(119, *[139] * 9, 168), k=3, d=16).max() == 0


def test_a_small_patch_of_its_own_colour_is_found_at_a_large_size():
    picture = np.full((192, 256, 3), 128, np.uint8)
    picture[100:103, 70:73] = 255, 0, 0
    assert np.array_equal(kmeans(picture, k=8, d=16), picture[..., 0] == 255)


def test_there_are_k_regions_when_nothing_merges(workings):
    assert [kmeans(workings[0], k=k, d=0).max() + 1 for k in (1, 5, 64)] == [1, 5, 64]
