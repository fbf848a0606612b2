import numpy as np
import pytest
from scipy.stats import binom, ttest_ind

from eigenregions.engine.audit.shift import ClassSample, find_shifts


def blobs(random, count, row=2.5, radius=1.5):
    """Coverages of round blobs on the 8x6 grid."""
    y, x = np.mgrid[:6, :8].reshape(2, -1)
    centres = random.normal((row, 3.5), 0.6, (count, 2))
    distances = np.hypot(y - centres[:, :1], x - centres[:, 1:])
    return np.clip(random.normal(radius, 0.2, (count, 1)) - distances + 0.5, 0, 1)


def everywhere(coverages):
    return ClassSample(np.arange(len(coverages)), np.ones(len(coverages), bool), coverages)


SECOND, SINGLES = np.arange(80) >= 40, np.arange(80)


def test_each_aspect_is_found_in_its_class():
    random = np.random.default_rng(0)
    present = SINGLES < 50
    rarer, larger, lower = find_shifts(
        [
            ClassSample(SINGLES, present, blobs(random, 50)),
            everywhere(np.vstack([blobs(random, 40), blobs(random, 40, radius=2)])),
            everywhere(np.vstack([blobs(random, 40, row=2), blobs(random, 40, row=3)])),
        ],
        SECOND,
        SINGLES,
    )
    assert max(rarer.p_values[0], larger.p_values[1], lower.p_values[2]) < 0.01
    assert larger.p_values[0] == 1
    assert rarer.frequency.tolist() == [1, 0.25]
    by_row = lower.eigenregion.reshape(6, 8).sum(axis=1)
    assert lower.component == 1
    assert by_row[1] < 0 < by_row[4]


def test_a_single_test_agrees_with_welchs():
    sizes = np.random.default_rng(1).normal(0.3, 0.05, 80) + 0.02 * SECOND
    [found] = find_shifts([everywhere(np.tile(sizes[:, None], 48))], SECOND, SINGLES)
    expected = ttest_ind(sizes[:40], sizes[40:], equal_var=False).pvalue
    assert found.p_values[1] == pytest.approx(expected, abs=0.03)


def test_false_alarms_stay_rare_on_videos_only_when_groups_move_whole():
    random, videos, draws = np.random.default_rng(2), SINGLES // 5, 40
    alarms = np.zeros(2, int)
    for _ in range(draws):
        samples = [everywhere(blobs(random, 16)[videos]) for _ in range(3)]
        for at, groups in enumerate([videos, SINGLES]):
            alarms[at] += any(min(f.p_values) <= 0.05 for f in find_shifts(samples, SECOND, groups))
    assert alarms[0] <= binom.ppf(0.999, draws, 0.05) < alarms[1]


def test_the_same_photos_on_both_sides_are_compared_in_pairs():
    first = blobs(np.random.default_rng(3), 40)
    [same] = find_shifts([everywhere(np.vstack([first, first]))], SECOND, SINGLES % 40)
    [faded] = find_shifts([everywhere(np.vstack([first, 0.97 * first]))], SECOND, SINGLES % 40)
    assert same.p_values.min() == 1
    assert faded.p_values[1] < 0.01


def test_one_shift_among_hundreds_of_classes_is_still_found():
    random = np.random.default_rng(4)
    samples = [everywhere(blobs(random, 80)) for _ in range(150)]
    samples[0] = everywhere(np.vstack([blobs(random, 40), blobs(random, 40, radius=2)]))
    assert find_shifts(samples, SECOND, SINGLES)[0].p_values[1] < 0.01


def test_too_few_groups_give_maps_and_no_p_value():
    coverages = blobs(np.random.default_rng(5), 80)
    [found] = find_shifts([everywhere(coverages)], SECOND, SINGLES // 10)
    assert np.isnan(found.p_values).all()
    assert found.groups.tolist() == [4, 4]
    np.testing.assert_allclose(found.maps[1], coverages[40:].mean(axis=0))
