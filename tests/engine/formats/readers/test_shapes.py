"""COCO, LabelMe and Label Studio."""

import base64
import io
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_mask

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.formats.rasters.shapes import from_runs, gathered
from eigenregions.engine.formats.readers.label_studio import decode_brush
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from tests.engine.formats.documents import LEFT, SKY_POLYGON, TOP, coco, labelme, task

AREAS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=70))


def compressed(area):
    encoded = coco_mask.encode(np.asfortranarray(area, np.uint8))
    return {"size": encoded["size"], "counts": encoded["counts"].decode()}


def brush(area):
    """Pack a canvas as Label Studio does: runs, and single bytes as literals."""
    canvas = np.stack([area * 9, area * 0, area * 200, area * 255], axis=-1).ravel().tolist()
    bits = f"{len(canvas):032b}{7:05b}{2:04b}{3:04b}{7:04b}{15:04b}"
    for value, run in groupby(canvas):
        length = len(list(run))
        bits += f"111{length - 1:016b}{value:08b}" if length > 1 else f"000000{value:08b}"
    return [int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8)]


@given(AREAS)
def test_run_lengths_decode_as_pycocotools_encodes(area):
    assert (from_runs(compressed(area)["counts"], area.shape[::-1]) == area).all()


@given(AREAS)
def test_brush_strokes_read_back(area):
    assert (decode_brush(bytes(brush(area)), area.shape[::-1]) == area).all()


@given(st.lists(st.tuples(st.sampled_from("abc"), arrays(bool, (4, 5))), max_size=6))
def test_overlaps_keep_every_class(layers):
    mask = gathered(layers, (5, 4), "abc")
    for name in "abc":
        union = np.any([np.zeros((4, 5)), *(area for own, area in layers if own == name)], axis=0)
        assert (mask.truth(name) == np.where(union, YES, NO)).all()


@pytest.mark.parametrize("kind", ["polygon", "flat", "numbers", "text"])
def test_coco_segmentations(files, kind):
    segmentation = {
        "polygon": [TOP, [1, 1, 5, 5]],
        "flat": TOP,
        "numbers": {"size": [60, 80], "counts": [0, *[15, 45] * 80]},
        "text": compressed(files.top(15, 1)),
    }[kind]
    files.photo("val/a.jpg")
    tree = {"category_id": 7, "segmentation": [LEFT]}
    files.text("annotations/val.json", coco({"segmentation": segmentation}, tree))
    (mask,) = files.masks().values()
    assert mask.shares() == {"sky": 0.25, "tree": 0.5}
    assert ((mask.truth("sky") == YES) == files.top(15, 1)).all()


def test_coco_splits_with_the_same_names(files):
    files.photo("images/train/a.jpg", "images/val/a.jpg", "images/val/b.jpg")
    files.text("annotations/instances_train.json", coco({"segmentation": [TOP]}))
    listed = ("C:\\data\\a.jpg", "b.jpg", "gone.jpg")
    files.text("annotations/instances_val.json", coco({"segmentation": [LEFT]}, names=listed))
    assert [shares["sky"] for shares in files.shares().values()] == [0.25, 0.5, 0]
    assert "gone.jpg" in files.dataset().notes[0]
    (dataset,) = find_datasets(files.root / "annotations/instances_train.json")
    assert [entry.relative for entry in dataset.entries] == ["images/train/a.jpg"]


def test_coco_never_takes_a_namesake_of_another_split(files):
    files.photo("val2017/a.jpg")
    files.mask("masks/a.png")
    files.text("annotations/instances_train2017.json", coco({"segmentation": [LEFT]}))
    files.text("annotations/instances_val2017.json", coco({"segmentation": [TOP]}))
    assert files.only() == {"sky": 0.25, "tree": 0}


def test_the_full_ade20k(files):
    files.photo("street/ADE_1.jpg")
    files.mask("street/ADE_1_seg.png", 15, (90, 116, 20))
    files.mask("street/ADE_1_parts_1.png")
    files.mask("street/ADE_1/instance_000_ADE_1.png")
    objects = [{"name": "sky, heaven", "name_ndx": 2420, "parts": {"part_level": 0}}]
    files.text("street/ADE_1.json", {"annotation": {"object": objects}})
    assert files.only() == {"sky": 0.25}


def test_coco_panoptic(files):
    files.photo("val/a.png")
    files.mask("annotations/panoptic/a.png", 15, (5, 1, 0))
    segments = {"file_name": "a.png", "segments_info": [{"id": 261, "category_id": 1}]}
    files.text("annotations/panoptic.json", coco(segments, names=["a.png"]))
    assert files.masks()["val/a.png"].truth("sky")[[0, 30], 0].tolist() == [YES, UNKNOWN]


def test_a_box_is_no_mask(files):
    files.photo("a.jpg")
    box = {"segmentation": [[]], "bbox": [0, 0, 80, 30]}
    files.text("coco.json", coco({"segmentation": [TOP]}, box))
    assert files.masks()["a.jpg"].truth("sky")[[0, 20, 40], 0].tolist() == [YES, UNKNOWN, NO]
    files.text("coco.json", coco(box))
    assert "only boxes" in files.dataset().skipped[0]


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({"segmentation": {"size": [60, 80], "counts": [5, 5]}}, "do not add up"),
        ({"segmentation": {"size": [60, 80], "counts": "55"}}, "do not add up"),
        ({"segmentation": {"size": [80, 60], "counts": [4800]}}, "not that of its image"),
        ({"segmentation": [[0, 0, 1e12, 0, 5, 5]]}, "far outside"),
        ({"segmentation": [TOP], "category_id": 3}, "category 3"),
    ],
)
def test_a_bad_coco_annotation_costs_only_its_photo(files, annotation, cause):
    files.photo("a.jpg", "b.jpg")
    files.text("coco.json", coco(annotation, names=["a.jpg", "b.jpg"]))
    bad, good = files.dataset().entries
    assert good.read_mask(good.read_photo()).shares() == {"sky": 0, "tree": 0}
    with pytest.raises(InputError, match=rf"coco\.json, a\.jpg: .*{cause}"):
        bad.read_mask(bad.read_photo())


@pytest.mark.parametrize("length", [0, 0.2, 0.9])
def test_truncated_json_is_named(files, length):
    files.photo("a.jpg")
    path = files.text("coco.json", coco({"segmentation": [TOP]}))
    path.write_text(path.read_text()[: int(length * path.stat().st_size)])
    (message,) = files.dataset().skipped
    assert "coco.json: the JSON is truncated" in message


@pytest.mark.parametrize("kind", ["coco", "labelme", "label studio"])
@pytest.mark.parametrize("absolute", [False, True])
def test_no_annotation_reaches_outside_its_folder(files, kind, absolute):
    files.photo("a.jpg", "../private.jpg")
    name = str(files.root.parent / "private.jpg") if absolute else "../private.jpg"
    documents = {
        "coco": coco({"segmentation": [TOP]}, names=[name]),
        "labelme": labelme(photo=name),
        "label studio": [task(SKY_POLYGON, image=name)],
    }
    files.text("x.json", documents[kind])
    assert files.shares() == {"a.jpg": None}
    assert "x.json" in files.dataset().skipped[0]


def test_labelme_shapes_and_holes(files):
    files.photo("img/a.jpg", "img/b.jpg")
    sky = "sky", "rectangle", [[79, 29], [0, 0]]
    hole = "_background_", "polygon", [[0, 0], [39, 0], [39, 29], [0, 29]]
    files.text("ann/a.json", labelme(sky, hole, photo="..\\img\\a.jpg"))
    files.text("ann/b.json", labelme(("sun", "circle", [[40, 30], [40, 50]]), photo="old.jpg"))
    shares = files.shares()
    assert shares["img/a.jpg"] == {"sky": 0.25, "sun": 0}
    assert shares["img/b.jpg"] == pytest.approx(
        {"sky": 0, "sun": np.pi * 20.5**2 / 4800}, abs=0.005
    )


def test_labelme_with_an_embedded_photo(files):
    file = io.BytesIO()
    Image.new("RGB", (80, 60), "blue").save(file, "PNG")
    sky = "sky", "rectangle", [[0, 0], [79, 14]]
    files.text("ann/a.json", labelme(sky, imageData=base64.b64encode(file.getvalue()).decode()))
    assert files.only() == {"sky": 0.25}
    assert files.dataset().entries[0].read_photo().pixels[0, 0].tolist() == [0, 0, 255]
    files.photo("img/a.jpg")
    assert files.shares() == {"img/a.jpg": {"sky": 0.25}}


@pytest.mark.parametrize(
    ("image", "photo"),
    [
        ("/data/upload/2/68e4cac7-my_photo_1.jpg", "my photo (1).jpg"),
        ("/data/upload/2/68e4cac7-a.jpg", "images/68e4cac7-a.jpg"),
        ("/data/local-files/?d=trip/%E5%A4%A9+1.jpg", "天+1.jpg"),
        ("https://bucket.example/trip/a.jpg?signature=1", "a.jpg"),
    ],
)
def test_label_studio_addresses(files, image, photo):
    files.photo(photo)
    files.text("export.json", [task(SKY_POLYGON, image=image)])
    assert files.shares() == {photo: {"sky": 0.25}}


def test_label_studio_regions(files):
    files.photo("a.jpg")
    turned = {"x": 50, "y": 0, "width": 37.5, "height": 100 / 3, "rotation": 90, "labels": ["box"]}
    regions = task(
        {"format": "rle", "rle": brush(files.top(15) > 0), "brushlabels": ["sky"]},
        {"x": 50, "y": 50, "radiusX": 25, "radiusY": 25, "ellipselabels": ["sun"]},
        {"x": 5, "y": 5, "width": 1, "keypointlabels": ["nose"]},
        turned,
    )
    regions["annotations"].append({"result": [], "was_cancelled": True})
    files.text("export.json", [regions])
    (mask,) = files.masks().values()
    assert mask.shares() == pytest.approx({"sky": 0.25, "sun": np.pi / 16, "box": 1 / 8}, abs=0.005)
    assert (mask.truth("box")[:30, 20:40] == YES).all()


def test_label_studio_minimal_export(files):
    files.photo("a.jpg")
    region = {**SKY_POLYGON, "original_width": 80, "original_height": 60}
    files.text("export.json", [{"image": "/data/upload/1/a.jpg", "id": 1, "label": [region]}])
    assert files.only() == {"sky": 0.25}


def test_a_class_file_renames_shapes(files, tmp_path):
    files.photo("a.jpg")
    tree = {"category_id": 7, "segmentation": [LEFT]}
    files.text("coco.json", coco({"segmentation": [TOP]}, tree))
    mine = tmp_path / "mine.csv"
    mine.write_text("from,to\ntree,vegetation\nsky,vegetation\ngras,vegetation")
    assert files.only(mine) == {"vegetation": 0.625}
    assert "not renamed: gras." in files.dataset(mine).notes[0]
