"""MATLAB structs, and segmentations without classes."""

import numpy as np
import pytest
from scipy.io import savemat

from eigenregions.engine.errors import InputError
from tests.engine.formats.documents import SKY


def cells(*items):
    array = np.empty((1, len(items)), object)
    for at, item in enumerate(items):
        array[0, at] = item
    return array


@pytest.mark.parametrize("compressed", [False, True])
def test_a_matlab_struct_with_a_legend(files, compressed):
    files.photo("image/1.jpg")
    truth = {"Segmentation": files.top(15, 2, 1), "Boundaries": files.top(1, 1), "by": "me"}
    savemat(files.path("groundTruth/1.mat"), {"groundTruth": truth}, do_compression=compressed)
    with pytest.raises(InputError, match="value 1, value 2, but no legend"):
        files.dataset()
    files.text("classes.csv", "0,other\n1,other\n2,sky")
    assert files.only() == SKY
    assert files.only(matrix="Boundaries") == {"sky": 0}


def test_several_matrices_need_a_choice(files):
    files.photo("images/1.jpg")
    savemat(files.path("gt/1.mat"), {"s": {"labels": files.top(), "depth": files.top(30)}})
    files.text("classes.csv", "0,other\n255,sky")
    with pytest.raises(InputError, match=r"s\.labels, s\.depth\. Choose with --matrix"):
        files.shares()
    assert files.only(matrix="s.labels") == SKY


def test_berkeley_files_give_each_annotators_regions(files):
    files.photo("images/test/1.jpg")
    drawn = [files.top(15, 2, 1, np.uint16), files.top(30, 1, 7, np.uint16)]
    truth = cells(*({"Segmentation": each, "Boundaries": files.top(1)} for each in drawn))
    savemat(files.path("groundTruth/test/1.mat"), {"groundTruth": truth})
    savemat(files.path("segs/test/1.mat"), {"segs": cells(files.top(45))})
    (entry,) = files.dataset().entries
    masks = entry.read_segmentations(entry.read_photo())
    assert np.array_equal([mask.values for mask in masks], drawn)
    assert (entry.annotation, entry.split, masks[0].looked_for) == (None, "test", frozenset())


def test_any_masks_may_be_read_as_regions(files):
    files.photo("images/1.jpg")
    files.mask("masks/alice/1.png", 15, 3)
    files.mask("masks/bob/1.png", 30, 4)
    (entry,) = files.dataset(read_as="regions").entries
    assert [m.values.max() for m in entry.read_segmentations(entry.read_photo())] == [3, 4]
