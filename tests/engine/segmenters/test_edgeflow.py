import numpy as np
import pytest
from skimage.measure import label
from sklearn.metrics import adjusted_rand_score

from eigenregions.engine.segmenters.edgeflow import edge_flow, edgeflow, gabor_magnitudes, settle

Y, X = np.indices((48, 64))


def grey(levels):
    return np.repeat(np.uint8(levels)[..., None], 3, axis=2)


@pytest.mark.parametrize(("wave", "band"), [(0.2 * X, 0), (0.2 * Y, 3), (0.4 * X, 6)])
def test_a_wave_excites_its_own_band_by_its_amplitude(wave, band):
    magnitudes = gabor_magnitudes(np.float32(50 + 10 * np.cos(2 * np.pi * wave)))[:, 24, 32]
    assert magnitudes.argmax() == band
    assert magnitudes[band] == pytest.approx(10, rel=0.02)


def test_flow_points_at_an_edge_from_both_sides():
    across, _ = edge_flow(grey(200 * (X >= 32)), np.zeros((1, 48, 64), np.float32), 1.0)
    assert (across[:, 29:32] > 0).all()
    assert (across[:, 32:35] < 0).all()


def test_vectors_gather_where_they_meet():
    flow = np.float32([[[1, 2, 3, -4, -5]], [[0, 0, 0, 0, 0]]])
    assert settle(flow)[0].tolist() == [[0, 0, 6, -9, 0]]


def test_texture_alone_makes_a_boundary():
    # Both halves have a mean L of 50.
    picture = grey(np.where(X < 32, 119, np.where(Y % 4 < 2, 71, 171)))
    regions = edgeflow(picture, sigma=2, merge=20)
    assert adjusted_rand_score(regions.ravel(), (X < 32).ravel()) > 0.8


def test_a_noisy_disc_is_cut_out():
    disc = np.hypot(X - 30, Y - 22) < 13
    picture = grey(80 + 90 * disc + np.random.default_rng(0).normal(0, 8, disc.shape))
    assert np.mean(edgeflow(picture, sigma=1, merge=20) == disc) > 0.98


def test_regions_are_connected_and_fewer_as_merging_grows(workings):
    counts = []
    for merge in (5, 20, 60):
        regions = edgeflow(workings[0], sigma=1, merge=merge)
        assert label(regions, background=-1, connectivity=1).max() == regions.max() + 1
        counts.append(regions.max())
    assert counts[0] > counts[1] > counts[2]
