import pickle
import subprocess
import sys

import pytest

from eigenregions.engine.errors import InputError
from eigenregions.engine.segmenters.table import DEFAULT_SEGMENTERS, SEGMENTERS, SegmenterSpec
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("kmeans", "kmeans"),
        ("kmeans:", "kmeans"),
        ("kmeans:k=8,d=16.0", "kmeans"),
        (" KMeans : D = 12.50 , K=6.0, ", "kmeans:k=6,d=12.5"),
        ("felzenszwalb:min-size=10,k=1e3", "felzenszwalb:k=1000,min_size=10"),
        ("felzenszwalb:sigma=0.123456789", "felzenszwalb:sigma=0.123456789"),
    ],
)
def test_spellings_have_one_canonical_form(text, canonical):
    spec = SegmenterSpec.parse(text)
    assert str(spec) == canonical
    assert {spec} == {SegmenterSpec.parse(canonical)} == {pickle.loads(pickle.dumps(spec))}


def test_values_are_complete_and_typed():
    values = SegmenterSpec.of("kmeans", {"k": 6.0}).values
    assert values == {"k": 6, "d": 16}
    assert [type(value) for value in values.values()] == [int, float]


@pytest.mark.parametrize("setting", ["k=0", "k=65", "k=2.5", "k=six", "k", "d=nan", "d=inf", "x=1"])
def test_a_bad_setting_is_named_beside_the_valid_ones(setting):
    with pytest.raises(InputError) as raised:
        SegmenterSpec.parse(f"kmeans:{setting}")
    cause, valid = str(raised.value).split("Set key=value")
    assert setting[0] in cause.removeprefix("kmeans")
    assert "k (a whole number from 1 to 64, default 8); d (a number from 0 to 200" in valid


def test_an_unknown_segmenter_lists_the_known_ones():
    with pytest.raises(InputError, match=f"'kmean'.*{', '.join(SEGMENTERS)}"):
        SegmenterSpec.parse("kmean:k=3")


def test_a_parameter_cannot_be_set_twice():
    with pytest.raises(InputError, match="k twice"):
        SegmenterSpec.parse("kmeans:k=3,K=4")


def test_defaults_lie_in_the_search_range_and_that_in_the_valid_one():
    assert set(DEFAULT_SEGMENTERS) <= set(SEGMENTERS)
    for segmenter in SEGMENTERS.values():
        for p in segmenter.parameters:
            assert p.valid[0] <= p.search[0] <= p.default <= p.search[1] <= p.valid[1], p


def test_listing_segmenters_and_features_imports_nothing_heavy():
    listing = "eigenregions.engine.segmenters.table, eigenregions.engine.features.region"
    code = f"import sys, {listing}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numba", "skimage", "scipy", "cv2"} & set(modules)
