import json

import numpy as np
import pytest

from eigenregions.engine.correct.learned.model import builtin_path
from eigenregions.engine.errors import InputError
from eigenregions.engine.features.dinov2 import Dinov2Options
from eigenregions.engine.models.maps.files import BUILTIN_PATH, builtin_model, read_model
from eigenregions.engine.models.model_file import ModelFile, read_model_file


def with_header(path, change):
    with np.load(BUILTIN_PATH) as archive:
        arrays = dict(archive)
    np.savez(path, **arrays | {"header": json.dumps(json.loads(arrays["header"].item()) | change)})
    return path


def test_a_file_keeps_its_arrays_and_its_features_with_their_options(tmp_path):
    options = Dinov2Options(patches=100, layers=(3, 9))
    file = ModelFile("head", {"dinov2": vars(options)}, {"w": np.eye(2)}, {"classes": ["é"]})
    (tmp_path / "m.npz").write_bytes(file.encode())
    read = read_model_file(tmp_path / "m.npz", {"head": lambda file: file})
    assert Dinov2Options(**read.features["dinov2"]) == options
    assert read.about == {"classes": ["é"]}
    assert read.arrays["w"].tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "later version"),
        ({"features": {"classic": {"version": 0, "options": {}}}}, "'classic' v0. Train it again"),
        ({"features": {"os.path": {"version": 1, "options": {}}}}, "another version"),
        ({"features": []}, "not a model"),
        ({"about": None}, "not a model"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_model(with_header(tmp_path / "m.npz", change))


def test_another_kind_of_model_is_named():
    with pytest.raises(InputError, match="kind 'auto', not 'maps'"):
        read_model(builtin_path("auto"))


@pytest.mark.parametrize("place", [0, 100, 5000, -30])
def test_a_damaged_or_cut_file_is_refused(tmp_path, place):
    data = BUILTIN_PATH.read_bytes()
    for spoilt in data[:place], data[:place] + bytes(25) + data[place + 25 :]:
        (tmp_path / "m.npz").write_bytes(spoilt)
        with pytest.raises(InputError, match=r"m\.npz"):
            read_model(tmp_path / "m.npz")


def test_format_1_is_read_unless_its_features_have_changed(tmp_path):
    model, path = builtin_model(), tmp_path / "m.npz"
    layers = [layer for network in model.first + model.second for layer in network.layers]
    about = {"classes": model.classes, "datasets": ["d"], "photos": 7, "report": []}
    np.savez(path, json.dumps(about | {"version": 1}), *layers)
    assert np.array_equal(read_model(path).model.second[-1].layers[-1], layers[-1])
    np.savez(path, json.dumps(about | {"version": 0}), *layers)
    with pytest.raises(InputError, match="another version"):
        read_model(path)
