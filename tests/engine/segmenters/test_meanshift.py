import numpy as np
import pytest

from eigenregions.engine.photos.colour import luv_planes
from eigenregions.engine.segmenters.meanshift import find_modes, meanshift


def modes_by_definition(luv, spatial, reach):
    points = np.vstack([np.indices(luv.shape[1:]), luv]).reshape(5, -1).T
    radii = np.array([spatial, spatial, reach, reach, reach])
    modes = []
    for point in points:
        for steps in range(100):
            squares = ((points - point) / radii) ** 2 * [1, 1, 4 if point[2] > 80 else 1, 1, 1]
            inside = (squares[:, :2].sum(axis=1) < 1) & (squares[:, 2:].sum(axis=1) < 1)
            step = points[inside].mean(axis=0) - point
            point = point + step
            if np.sum((step if steps else step / radii) ** 2) < 0.01:
                break
        modes.append(point[2:])
    return np.transpose(modes).reshape(luv.shape)


@pytest.mark.parametrize(("spatial", "reach"), [(6, 15.0), (3, 30.0), (1, 15.0)])
def test_modes_follow_the_definition(workings, spatial, reach):
    luv = luv_planes(workings[0][:20, 20:50])
    assert luv[0].max() > 80
    expected = modes_by_definition(luv, spatial, reach)

    def share_within(tolerance, shortcut):
        errors = abs(find_modes(luv, spatial, reach, shortcut) - expected).max(axis=0)
        return np.mean(errors < tolerance)

    assert share_within(0.01, shortcut=0.0) > 0.98
    assert share_within(1, shortcut=0.04 * reach) > 0.95


def halves(left, right):
    return np.repeat(np.uint8([[left] * 8 + [right] * 8] * 8)[..., None], 3, axis=2)


def test_lightness_counts_double_in_bright_colours():
    # Both pairs are about 10 apart in L.
    assert meanshift(halves(60, 87), spatial=2, range=15, min_size=1).max() == 0
    assert meanshift(halves(190, 248), spatial=2, range=15, min_size=1).max() == 1


def test_a_small_region_goes_to_the_neighbour_nearest_in_colour():
    picture = halves(0, 255)
    picture[2:5, 6:9] = 120  # mostly on the black side, but L is 74
    assert meanshift(picture, spatial=2, range=5, min_size=9).max() == 2
    regions = meanshift(picture, spatial=2, range=5, min_size=10)
    assert np.array_equal(regions, picture[..., 0] > 0)


def test_no_region_is_under_the_least_size(workings):
    for working in workings:
        regions = meanshift(working, spatial=4, range=6, min_size=30)
        assert np.bincount(regions.ravel()).min() >= 30
