"""Seeded simulations: intervals cover 93-97% of the time, and at most 5% of verdicts are false.

All samples of a case go through the functions at once, along an axis of their own. With 3,000 of
them a share near 95% has a standard error of 0.4%, which `SLACK` allows for three times.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, sem, t

from eigenregions.engine.stats.intervals import MIN_GROUPS, difference, estimate
from eigenregions.engine.stats.ranking import rank, rank_by_fit
from eigenregions.engine.stats.rates import evaluate_classifiers, rate_tallies
from eigenregions.engine.stats.tallies import Tallies

SAMPLES, SLACK = 3000, 0.012
SIZES = [MIN_GROUPS, 30, 100]


def means(a, b):
    return lambda random, shape: (Tallies.mean(random.beta(a, b, shape)), a / (a + b))


def videos(random, shape):
    """Frames of a video have one score, and videos have from a few to a hundred frames."""
    frames = np.ceil(10 * random.lognormal(0, 0.9, (*shape[:2], 1)))
    return Tallies.ratio(frames * random.beta(4, 2, shape), frames), 2 / 3


def pooled_iou(random, shape):
    union = random.lognormal(8, 1, (*shape[:2], 1)) * random.uniform(1, 1.3, shape)
    return Tallies.ratio(union * random.beta(5, 1.5, shape), union), 5 / 6.5


def rare_class(random, shape):
    """A balanced accuracy: three photos in four lack the class, and some photos are harder."""
    shape = (4 * shape[0], *shape[1:])
    shows = (np.arange(shape[0]) % 4 == 0)[:, None, None]
    positives, negatives = shows * random.integers(1, 5, shape), random.integers(3, 9, shape)
    hits = random.binomial(positives, random.beta(3, 1, shape))
    alarms = random.binomial(negatives, random.beta(1, 9, shape))
    counts = np.stack([hits, positives - hits, alarms, negatives - alarms], axis=-1)
    return rate_tallies(counts), (0.75 + 0.9) / 2


def miou(random, shape):
    """Twelve classes, of which the last is in one photo of six."""
    ious = np.resize([0.85, 0.4, 0.6], 12)
    shows = random.random((*shape[:2], 1, 12)) < np.linspace(0.9, 1 / 6, 12)
    union = shows * random.lognormal(0, 0.7, shows.shape)
    hits = union * random.beta(5 * ious, 5 * (1 - ious), (*shape, 12))
    return Tallies.mean_of_ratios(hits, union), ious.mean()


def unbounded(random, shape):
    return Tallies.mean(random.gamma(4, 0.5, shape), bounded=False), 2


CASES = {
    "even": means(2, 2),
    "narrow": means(30, 30),
    "skewed to 1": means(8, 1),
    "skewed to 0": means(0.6, 3),
    "two-humped": means(0.7, 0.7),
    "videos": videos,
    "pooled IoU": pooled_iou,
    "rare class": rare_class,
    "mIoU": miou,
    "unbounded": unbounded,
}


def drawn(case, size, models, samples=SAMPLES):
    tallies, truth = CASES[case](np.random.default_rng(0), (size, samples, models))
    return tallies, np.arange(len(tallies.numerators)), truth


def covered(found, truth):
    return np.mean((found.low <= truth) & (truth <= found.high))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("case", CASES)
def test_intervals_of_scores_and_of_differences_cover(case, size):
    tallies, groups, truth = drawn(case, size, 2)
    first, second = (
        replace(
            tallies,
            numerators=tallies.numerators[:, :, model],
            denominators=tallies.denominators[:, :, model],
        )
        for model in (0, 1)
    )
    assert 0.93 - SLACK <= covered(estimate(tallies, groups), truth) <= 0.97 + SLACK
    assert 0.95 - SLACK <= covered(difference(first, second, groups), 0) <= 0.97 + SLACK


@pytest.mark.parametrize(("size", "models"), [(MIN_GROUPS, 5), (11, 5), (40, 5), (10, 12), (5, 2)])
@pytest.mark.parametrize("case", CASES)
def test_equal_models_are_rarely_called_behind(case, size, models):
    tallies, groups, _ = drawn(case, size, models, samples=1500)
    assert (rank(tallies, groups).verdict == "behind").any(axis=-1).mean() <= 0.05 + SLACK


def test_five_equal_segmenters_on_100_photos_and_one_that_is_worse():
    fits = np.random.default_rng(0).beta(2, 2, (100, SAMPLES, 5)) * 0.8 + 0.1
    groups = np.arange(100)
    assert (
        0.02 < (rank(Tallies.mean(fits), groups).verdict == "behind").any(axis=-1).mean() <= 0.055
    )
    fits[..., 0] -= 0.1
    assert (rank(Tallies.mean(fits), groups).verdict[:, 0] == "behind").mean() > 0.9


def test_a_large_symmetric_sample_gets_students_interval():
    values = np.random.default_rng(0).normal(size=5000)
    expected = t.interval(0.95, len(values) - 1, values.mean(), sem(values))
    found = estimate(Tallies.mean(values, bounded=False), np.arange(len(values)))
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("hits", "photos"), [(0, 10), (12, 12), (20, 50), (190, 200)])
def test_a_share_of_photos_gets_wilsons_interval(hits, photos):
    found = estimate(Tallies.mean(np.arange(photos) < hits), np.arange(photos))
    expected = binomtest(hits, photos).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=0.004)


def test_copies_of_a_photo_do_not_narrow_an_interval():
    values, groups = np.random.default_rng(0).random(50), np.arange(50)
    copied = estimate(Tallies.mean(np.tile(values, 9)), np.tile(groups, 9))
    np.testing.assert_allclose(copied[:3], estimate(Tallies.mean(values), groups)[:3])


@pytest.mark.parametrize("showing", [0, 3, MIN_GROUPS - 1, MIN_GROUPS, 30])
def test_a_perfect_classifier_never_gets_the_interval_1_to_1(showing):
    counts = np.zeros((30, 1, 4), int)
    counts[:showing, :, 0], counts[:, :, 3] = 2, 5
    row = evaluate_classifiers(counts, np.arange(30)).iloc[0]
    if showing < MIN_GROUPS:
        assert np.isnan([row["low"], row["high"], row["found_low"]]).all()
        assert row["reason"]
    else:
        assert row["low"] < 0.95 < row["rate"] == row["high"] == 1


def test_no_photos_give_no_score():
    ranking = rank(Tallies.mean(np.empty((0, 2))), np.empty(0, int))
    assert np.isnan(ranking.value).all()
    assert ranking.verdict.tolist() == [None, None]


def test_a_small_steady_lead_is_real_and_a_noisy_one_is_a_tie():
    random = np.random.default_rng(0)
    best, noise = random.uniform(0.4, 0.6, 100), random.uniform(-0.3, 0.3, 100)
    fits = np.column_stack([best - 0.01, best, best + noise - noise.mean() - 0.02, best])
    table = rank_by_fit(fits, ["steady", "best", "noisy", "twin"], np.arange(100))
    assert table["verdict"].tolist() == ["behind", "best", "tied", "tied"]
    assert table["gap"].tolist() == pytest.approx([0.01, 0, 0.02, 0])
    lowest = rank(Tallies.mean(fits[:, :2]), np.arange(100), lower_is_better=True)
    assert lowest.verdict.tolist() == ["best", "behind"]


@pytest.mark.parametrize(
    ("second", "verdicts"),
    [([0.9] * 4, [None] * 2), ([0.9] * 5, ["behind", "best"]), ([0.9] * 8 + [0.1], [None] * 2)],
)
def test_below_the_least_sample_only_a_clean_sweep_gets_a_verdict(second, verdicts):
    ranking = rank(Tallies.mean([(0.1, fit) for fit in second]), np.arange(len(second)))
    assert ranking.verdict.tolist() == verdicts
    assert np.isnan(ranking.low).all()
    assert f"at least {MIN_GROUPS}" in ranking.reason[0]


def test_there_is_no_winner_when_nothing_is_found():
    groups, fits = np.arange(20), np.tile([0.02, 0.01], (20, 1))
    assert rank(Tallies.mean(0 * fits), groups).verdict.tolist() == [None, None]
    for missed, winner in ([1, 1], False), ([1, 0.9], False), ([0.9, 1], True):
        table = rank_by_fit(fits, ["a", "b"], groups, np.array(missed))
        assert (table["verdict"].notna().all(), table["reason"].isna().all()) == (winner, winner)


@pytest.mark.parametrize("size", [MIN_GROUPS, 25, 100])
def test_intervals_cover_where_a_few_photos_fail_outright(size):
    random, shape = np.random.default_rng(0), (size, SAMPLES)
    values = np.where(
        random.random(shape) < 0.04, random.beta(4, 4, shape), random.beta(38, 2, shape)
    )
    truth = 0.04 * 0.5 + 0.96 * 0.95
    assert covered(estimate(Tallies.mean(values), np.arange(size)), truth) >= 0.93 - SLACK
