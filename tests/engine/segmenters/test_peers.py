"""A benchmark's ratio means something only if the peer does the same work."""

import numpy as np
import pytest

from benchmarks.peers import regions as peers
from eigenregions.engine.features.region import FEATURE_NAMES, region_features
from eigenregions.engine.segmenters.table import SegmenterSpec


@pytest.mark.parametrize("scale", [1, 2])
def test_the_peer_computes_our_features(workings, scale):
    working = workings[0].repeat(scale, axis=0).repeat(scale, axis=1)
    regions = SegmenterSpec("grid").segment(working)
    ours, theirs = region_features(working, regions), peers.features(working, regions)
    errors = abs(ours - theirs).mean(axis=0) / abs(ours).mean(axis=0)  # OpenCV's Lab is coarser
    assert {
        name for name, error in zip(FEATURE_NAMES, errors, strict=True) if error > 0.05
    } == set()


def test_the_peers_kmeans_merges_close_centres(quadrants):
    picture, regions = quadrants
    noise = np.random.default_rng(0).integers(8, size=picture.shape, dtype=np.uint8)
    theirs = peers.opencv_kmeans(picture + noise)
    assert len(np.unique(4 * theirs + regions)) == theirs.max() + 1 == 4
