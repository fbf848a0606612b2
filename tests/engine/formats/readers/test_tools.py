"""The habits of LabelMe, Label Studio, ADE20K and the tools that export COCO."""

import json

import pytest

from eigenregions.engine.masks.legend import NO, UNKNOWN
from tests.engine.formats.documents import LEFT, SKY, SKY_POLYGON, TOP, coco, labelme, task

FRAME = {"original_width": 80, "original_height": 60}


def test_captions_are_passed_over(files):
    files.photo("val2017/a.jpg")
    files.sky("coco", "annotations/instances_val2017")
    files.text("annotations/captions_val2017.json", coco({"caption": "a sky"}))
    assert (files.only(), files.dataset().skipped) == (SKY, [])


def test_roboflows_grouping_category_was_not_looked_for(files):
    files.photo("a.jpg")
    categories = [
        {"id": 0, "name": "plants", "supercategory": "none"},
        {"id": 1, "name": "sky", "supercategory": "plants"},
        {"id": 2, "name": 5, "supercategory": "plants"},
    ]
    files.text("_annotations.coco.json", coco({"segmentation": [TOP]}) | {"categories": categories})
    assert files.only() == {"sky": 0.25, "5": 0}


def test_label_studios_coco_lists_every_task_and_every_annotation(files):
    files.photo("images/a.jpg", "images/b.jpg")
    older = {"image_id": 1, "segmentation": [LEFT]}
    document = coco({"segmentation": [TOP]}, older, names=["a.jpg", "a.jpg", "b.jpg"])
    files.text("result.json", document | {"info": {"contributor": "Label Studio"}})
    assert [each and each["sky"] for each in files.shares().values()] == [0.25, None]
    assert files.shares(unannotated="empty")["images/b.jpg"]["sky"] == 0


def test_in_labelme_the_later_shape_wins(files):
    files.photo("a.jpg")
    sky, tree = ("sky", "rectangle", [[0, 0], [79, 29]]), ("tree", "rectangle", [[0, 15], [79, 59]])
    files.text("a.json", labelme(sky, tree))
    assert files.only() == {"sky": 0.25, "tree": 0.75}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"sky", b"v\xe9g", "encoding"),
        (b"60}", b"60,}", "damaged"),
        (b'"sky"', b'""', "no name"),
        (b'"label"', b'"name"', "'label' is missing"),
    ],
)
def test_a_bad_labelme_file_names_its_own_fault(files, old, new, cause):
    files.photo("a.jpg")
    path = files.sky("labelme", "a")
    path.write_bytes(path.read_bytes().replace(old, new))
    (message,) = files.dataset().skipped
    assert cause in message


@pytest.mark.parametrize("order", [1, -1])
def test_json_min_has_a_row_for_each_annotation(files, order):
    files.photo("a.jpg")
    half = {"points": [[0, 0], [100, 0], [100, 50], [0, 50]]}
    rows = [
        {"image": "a.jpg", "id": 1, "updated_at": day, "label": [SKY_POLYGON | FRAME | shape]}
        for day, shape in (("2024-02-01", {}), ("2024-01-01", half))
    ]
    files.text("export.json", rows[::order])
    assert (files.only(), files.dataset().skipped) == (SKY, [])


@pytest.mark.parametrize(
    ("data", "where"),
    [
        ({"left": "a.jpg", "right": "b.jpg"}, {"to_name": "right"}),
        ({"pages": ["a.jpg", "b.jpg"]}, {"to_name": "image", "item_index": 1}),
        ({"left": "a.jpg", "right": "b.jpg"}, {"to_name": "second"}),
    ],
)
def test_a_task_of_several_photos(files, data, where):
    files.photo("a.jpg", "b.jpg")
    document = task(SKY_POLYGON) | {"data": data}
    document["annotations"][0]["result"][0] |= where
    files.text("export.json", [document])
    unclear = where["to_name"] == "second"
    assert files.shares() == {"a.jpg": None, "b.jpg": None if unclear else SKY}
    assert ("several photos" in json.dumps(files.dataset().skipped)) == unclear


def test_label_studios_vectors(files):
    files.photo("a.jpg")
    vertices = [
        {"id": f"p{n}", "x": x, "y": y, "prevPointId": f"p{n - 1}" if n else None}
        for n, (x, y) in enumerate(SKY_POLYGON["points"])
    ]
    inserted = [vertices[at] for at in (0, 2, 1, 3)]
    sky = {"vertices": inserted, "closed": True, "vectorlabels": ["sky"]}
    wire = {"vertices": vertices, "closed": False, "vectorlabels": ["wire"]}
    files.text("export.json", [task(sky, wire)])
    assert files.only() == SKY
    assert "left out: wire" in files.dataset().notes[0]


@pytest.mark.parametrize("name", ["objectInfo150.csv", "objectInfo150.txt"])
def test_ade20ks_pool_table_is_no_pool(files, name):
    files.photo("images/ADE_val_1.jpg")
    files.mask("annotations/ADE_val_1.png", 15, 57, 110)
    text = "Idx\tName\n57\tpool table, billiard table\n110\tswimming pool, natatorium\n"
    as_csv = text.replace(", ", ";").replace(" ", ";").replace("\t", ",")
    files.text(name, as_csv if name.endswith("csv") else text)
    assert files.only() == {"pool table": 0.25, "swimming pool": 0.75}


def test_coco_ids_are_numbers_and_name_one_thing(files):
    files.photo("a.jpg", "b.jpg")
    document = coco({"segmentation": [TOP], "image_id": 0.0}, names=["a.jpg", "b.jpg"])
    files.text("x.json", document)
    assert files.shares()["a.jpg"]["sky"] == 0.25
    for key in "images", "categories":
        files.text("x.json", document | {key: [each | {"id": 0} for each in document[key]]})
        assert "have the same id" in files.dataset().skipped[0]


def test_coco_says_nothing_where_it_ignores_or_has_no_annotations(files):
    files.photo("a.jpg", "b.jpg")
    files.text("instances.json", coco({"segmentation": [TOP], "ignore": 1}))
    files.text("image_info_test.json", coco(names=["b.jpg"]))
    ignored, none = files.masks().values()
    assert (ignored.truth("sky")[[0, 30], 0].tolist(), none) == ([UNKNOWN, NO], None)


@pytest.mark.parametrize("tool", ["labelme", "label studio"])
def test_a_class_of_one_split_is_absent_from_the_other(files, tool, tmp_path):
    for split, name in ("train", "sky"), ("val", "tree"):
        files.photo(f"{split}/a.jpg")
        shapes = labelme((name, "rectangle", [[0, 0], [79, 14]]))
        tasks = [task(SKY_POLYGON | {"polygonlabels": [name]})]
        files.text(f"{split}/a.json", shapes if tool == "labelme" else tasks)
    assert list(files.shares().values()) == [{"sky": 0.25, "tree": 0}, {"sky": 0, "tree": 0.25}]
    (tmp_path / "names.txt").write_text("tree -> plant")
    assert files.shares(tmp_path / "names.txt")["train/a.jpg"] == {"sky": 0.25, "plant": 0}
