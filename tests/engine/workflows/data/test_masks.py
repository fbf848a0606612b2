import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from eigenregions.db.queries.catalogue import dataset_named
from eigenregions.db.queries.masks import winning_masks
from eigenregions.engine.figures.overlays import mask_overlay, outlined, tinted
from eigenregions.engine.masks.encoding import (
    decode_legend,
    decode_values,
    encode_legend,
    encode_values,
)
from eigenregions.engine.masks.legend import Legend
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.data.helpers import put_mask, stripes


@given(arrays(np.int32, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 2**24 - 1)))
def test_values_survive_encoding(values):
    np.testing.assert_array_equal(decode_values(encode_values(values)), values, strict=True)


def test_a_legend_has_one_encoding():
    names = {10: ("person", "tie"), 2: ("ciel ☁",)}
    legend = Legend(names, {"tree": ("sky",)})
    assert decode_legend(encode_legend(legend)) == legend
    assert encode_legend(Legend(dict(reversed(names.items())))) == encode_legend(Legend(names))


def test_which_source_wins(workspace, scenes):
    import_paths(workspace, [scenes])

    def winners(dataset=None):
        with workspace.read() as cursor:
            ids = dataset and [dataset_named(cursor, dataset).dataset_id]
            rows = winning_masks(cursor, ["sky", "water"], ids)
        rows = rows[rows["photo_id"] == photo_id]
        return list(rows["dataset"])

    with workspace.read() as cursor:
        [(photo_id,)] = cursor.execute(
            "SELECT photo_id FROM photo_names WHERE photo = 'scene-000'"
        ).fetchall()
    sky = stripes("sky", "other", looked_for=["sky"])
    put_mask(workspace, "zebra", "scene-000", stripes("water", "other"), "imported")
    assert winners() == ["scenes", "zebra"]
    put_mask(workspace, "archive", "scene-000", sky, "imported")
    assert winners() == ["archive", "zebra"]
    assert winners("scenes") == ["scenes", "scenes"]
    put_mask(workspace, "zoe", "scene-000", stripes("sky", "other"))  # sky is not finished
    assert winners()[0] == "archive"
    put_mask(workspace, "zoe", "scene-000", sky)
    assert winners()[0] == winners("scenes")[0] == "zoe"
    put_mask(workspace, "ann", "scene-000", sky)
    assert winners()[0] == "ann"
    put_mask(workspace, "zoe", "scene-000", stripes("other", "sky", looked_for=["sky"]))
    assert winners()[0] == "zoe"


def test_overlays_stretch_their_maps_to_the_photo():
    black = np.zeros((2, 8, 3), np.uint8)
    halves = np.array([[0, 1]])
    assert outlined(black, halves)[0, :, 0].tolist() == [0, 0, 0, 0, 255, 0, 0, 0]
    assert tinted(black, halves == 1, "#c80000")[0, :, 0].tolist() == [0, 0, 0, 0, 200, 90, 90, 90]
    painted = mask_overlay(black, stripes("sky", "other", "unknown", "skin"), ["sky", "unknown"])
    assert painted[0].any(axis=1).tolist() == [True] * 2 + [False] * 6
