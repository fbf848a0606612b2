import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from eigenregions.engine.photos.copies import join_groups


@pytest.mark.parametrize("links", [0, 30, 150, 600])
def test_groups_are_the_connected_components_named_by_their_first_row(links):
    pairs = np.random.default_rng(links).integers(0, 200, (2, links))
    labels = connected_components(coo_array((np.ones(links), pairs), shape=(200, 200)))[1]
    groups = join_groups(join_groups(np.arange(200), pairs[:, ::2]), pairs[:, 1::2])
    assert groups.tolist() == [labels.tolist().index(label) for label in labels]
