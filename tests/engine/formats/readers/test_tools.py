"""YOLO, CVAT, Cityscapes and MATLAB files, and the habits of the tools that export COCO."""

import json

import numpy as np
import pytest
from scipy.io import savemat

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from tests.engine.formats.documents import LEFT, SKY, SKY_POLYGON, TOP, coco, cvat, labelme, task

ROW = "0 0 0 1 0 1 0.25 0 0.25\n"
FRAME = {"original_width": 80, "original_height": 60}


@pytest.mark.parametrize(
    ("photo", "labels", "names", "text"),
    [
        ("images/train/a.jpg", "labels/train/a.txt", "data.yaml", "names:\n  0: sky\n  1: no"),
        ("train/images/a.jpg", "train/labels/a.txt", "data.yaml", "nc: 2\nnames: ['sky', no]"),
        ("images/a.jpg", "labels/a.txt", "classes.txt", "sky\nno\n"),
        ("images/a.jpg", "labels/a.txt", "labels/classes.txt", "sky\nno\n"),
        ("obj_train_data/a.jpg", "obj_train_data/a.txt", "obj.names", "sky\nno\n"),
    ],
)
def test_yolo_layouts(files, photo, labels, names, text):
    files.photo(photo)
    files.text(labels, ROW + "1 0.5 0.5 1 0.5 1 1\r\n")
    files.text(names, text)
    assert files.only() == pytest.approx({"sky": 0.25, "no": 0.125}, abs=0.005)
    assert (files.dataset().format, files.dataset().notes) == ("YOLO", [])


@pytest.fixture
def yolo(files):
    files.photo("images/fit/a.jpg")
    files.text("labels/fit/a.txt", ROW)
    files.text("data.yaml", "train: images/fit\nval: ../images/holdout\nnames: [sky]")
    return files


def test_yolo_backgrounds_and_splits(yolo):
    yolo.photo("images/fit/b.jpg", "images/holdout/c.jpg", "images/test/d.jpg")
    yolo.text("labels/holdout/c.txt", "")
    assert list(yolo.shares().values()) == [SKY, {"sky": 0}, {"sky": 0}, None]
    assert [entry.split for entry in yolo.dataset().entries] == ["train", "train", "val", "test"]
    assert list(yolo.shares(unannotated="unlabelled").values()) == [SKY, None, None, None]


def test_yolo_boxes_and_scores_are_no_masks(yolo):
    yolo.text("labels/fit/a.txt", ROW + "0 0.5 0.25 1 0.5")
    assert yolo.masks()["images/fit/a.jpg"].truth("sky")[[0, 20, 40], 0].tolist() == [
        YES,
        UNKNOWN,
        NO,
    ]
    for text, word in ("0 0.5 0.25 1 0.5", "only boxes"), (f"{ROW.strip()} 0.93", "predictions"):
        yolo.text("labels/fit/a.txt", text)
        assert yolo.only() is None
        assert word in yolo.dataset().notes[0]


@pytest.mark.parametrize(
    ("row", "cause"), [("3" + ROW[1:], "class 3"), ("0 0 0 80 0 80 15.0", "fractions")]
)
def test_a_bad_yolo_row_is_named(yolo, row, cause):
    yolo.text("labels/fit/a.txt", row)
    with pytest.raises(InputError, match=rf"a\.txt: .*{cause}"):
        yolo.shares()


def test_cvat_shapes(files):
    files.photo("images/a.jpg", "images/b.jpg")
    shapes = (
        '<mask label="2" rle="1, 2, 3" left="10" top="2" width="3" height="2" z_order="1"/>'
        '<polygon label="sky" points="0,0;80,0;80,15;0,15" z_order="0"/>'
        '<box label="door" xtl="10" ytl="35" xbr="30" ybr="45" rotation="90"/>'
        '<ellipse label="sun" cx="60" cy="40" rx="15" ry="10"/>'
        '<polyline label="wire" points="0,0;5,5"/><tag label="day"/>'
    )
    unseen = '<image id="1" name="b.jpg" width="80" height="60"/>'
    files.text(
        "annotations.xml", cvat(shapes, labels=["sky", "2", "cow", "wire", "day"], more=unseen)
    )
    mask, none = files.masks().values()
    assert none is None
    assert mask.looked_for == {"sky", "2", "cow", "door", "sun"}
    assert np.argwhere(mask.truth("2") == YES).tolist() == [[2, 11], [2, 12]]
    assert (mask.truth("sky") == YES).sum() == 80 * 15 - 2
    door = np.argwhere(mask.truth("door") == YES)
    assert (door.min(axis=0).tolist(), door.max(axis=0).tolist()) == ([30, 15], [49, 24])
    assert mask.shares()["sun"] == pytest.approx(np.pi * 150 / 4800, abs=0.003)
    assert "left out: wire" in files.dataset().notes[0]


def test_cvat_projects_keep_their_subsets_apart(files):
    files.photo("images/Train/a.jpg", "images/Test/a.jpg")
    images = "".join(
        f'<image name="a.jpg" subset="{subset}" width="80" height="60">'
        f'<polygon label="sky" points="0,0;80,0;80,{rows};0,{rows}"/></image>'
        for subset, rows in (("Train", 15), ("Test", 30))
    )
    files.text("annotations.xml", f"<annotations>{images}</annotations>")
    assert files.shares() == {"images/Train/a.jpg": SKY, "images/Test/a.jpg": {"sky": 0.5}}
    assert [entry.split for entry in files.dataset().entries] == ["test", "train"]


def test_cvat_tracks(files):
    files.photo("images/frame_000000.PNG", "images/frame_000001.PNG")
    shapes = "".join(
        f'<polygon frame="{n}" outside="{n}" points="0,0;80,0;80,15;0,15"/>' for n in (0, 1)
    )
    size = "<original_size><width>80</width><height>60</height></original_size>"
    track = f'<track id="0" label="sky">{shapes}</track>'
    files.text("annotations.xml", f"<annotations><meta>{size}</meta>{track}</annotations>")
    assert list(files.shares().values()) == [SKY, None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cvat("")[:-20], "truncated"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations/>', "entities"),
        (cvat('<box label="sky" xtl="0" ytl="0" xbr="9" ybr="9"/>'), "only boxes"),
    ],
)
def test_cvat_files_that_give_no_masks_are_named(files, text, cause):
    files.photo("a.jpg")
    files.text("annotations.xml", text)
    (message,) = files.dataset().skipped
    assert cause in message


def test_cvats_labels_may_be_numbers(files):
    files.photo("JPEGImages/a.jpg")
    files.mask("SegmentationClass/a.png", 15, (250, 50, 83))
    files.text("labelmap.txt", "background:0,0,0::\n7:250,50,83::")
    assert files.only() == {"7": 0.25}


@pytest.mark.parametrize(
    ("kind", "sky", "void"),
    [("labelIds", 23, 4), ("labelTrainIds", 10, 255), ("color", (70, 130, 180), (0, 0, 0))],
)
def test_cityscapes(files, kind, sky, void):
    files.photo("leftImg8bit/val/ulm/ulm_1_leftImg8bit.png")
    files.mask(f"gtFine/val/ulm/ulm_1_gtFine_{kind}.png", 15, sky, void)
    files.mask("gtFine/val/ulm/ulm_1_gtFine_instanceIds.png")
    files.mask("gtCoarse/val/ulm/ulm_1_gtCoarse_color.png")
    (mask,) = files.masks().values()
    assert mask.truth("sky")[[0, 30], 0].tolist() == [YES, UNKNOWN]
    assert (len(mask.looked_for), files.dataset().entries[0].split) == (19, "val")


def test_cvats_cityscapes_has_its_own_numbers(files):
    files.photo("imgsFine/leftImg8bit/default/a_leftImg8bit.png")
    files.mask("gtFine/default/a_gtFine_labelIds.png", 15, 2)
    files.mask("gtFine/default/a_gtFine_color.png", 15, (250, 50, 83))
    files.text("label_colors.txt", "0 0 0 background\n1 2 3 40\n250 50 83 blue sky\n")
    assert files.only() == {"40": 0, "blue sky": 0.25}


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


@pytest.mark.parametrize("form", ["../{}/images", "{}", "/home/me/set/{}/images", "[{}/images]"])
def test_yolo_splits_with_a_folder_each(files, form):
    folders = {"train": "fit", "val": "tune", "test": "hold"}
    for name in folders.values():
        files.photo(f"{name}/images/a.jpg")
        files.text(f"{name}/labels/a.txt", ROW)
    lines = [f"{split}: {form.format(name)}\n" for split, name in folders.items()]
    path = files.text("data.yaml", "".join(lines) + "names: [sky]")
    files.text("environment.yml", "broken: [")
    for named in files.root, path:
        (dataset,) = find_datasets(named)
        assert [entry.split for entry in dataset.entries] == ["train", "test", "val"]
    (part,) = find_datasets(files.root / "fit", path)
    assert part.entries[0].read_mask(part.entries[0].read_photo()).shares() == SKY


def test_a_scored_yolo_file_among_true_ones_is_named(yolo):
    yolo.photo("images/fit/b.jpg")
    yolo.text("labels/fit/b.txt", f"{ROW.strip()} 0.93")
    with pytest.raises(InputError, match=r"b\.txt: holds predictions"):
        yolo.shares()


def test_a_cvat_task_has_the_split_of_its_subset(files):
    files.photo("images/a.jpg")
    shape = '<polygon label="sky" points="0,0;80,0;80,15;0,15"/>'
    files.text("annotations.xml", cvat(shape).replace("<task>", "<task><subset>Test</subset>"))
    assert files.dataset().entries[0].split == "test"


def test_cityscapes_renderings_may_differ_by_photo_but_a_legend_is_for_one(files):
    for name, kind, sky in ("a", "labelIds", 23), ("b", "labelTrainIds", 10):
        files.photo(f"leftImg8bit/{name}_leftImg8bit.png")
        files.mask(f"gtFine/{name}_gtFine_{kind}.png", 15, sky, 7)
    assert [(mask.truth("sky") == YES).mean() for mask in files.masks().values()] == [0.25, 0.25]
    files.text("classes.csv", "7,other\n10,sky\n23,sky")
    assert len(files.answers("numbers its classes in two ways")) == 2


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


def test_yolos_list_has_no_header(files):
    files.photo("images/a.jpg")
    files.text("labels/a.txt", ROW)
    files.text("classes.txt", "label\nbottle\n")
    assert files.only() == {"label": 0.25, "bottle": 0}


@pytest.mark.parametrize("ending", ["1", "7", "0.93 2"])
def test_a_yolo_track_is_no_corner(yolo, ending):
    yolo.text("labels/fit/a.txt", f"0 0.5 0.25 1 0.5 {ending}")
    assert yolo.only() is None
    yolo.text("labels/fit/a.txt", f"{ROW.strip()} {ending}")
    assert yolo.only() is None
    assert yolo.only(masks=["labels"]) == SKY


@pytest.mark.parametrize("row", ["0 0 0 1 0 0.5 1", "0 0 0 0 1 1 0.5"])
def test_the_first_track_or_the_photos_edge_is_a_question(yolo, row):
    yolo.text("labels/fit/a.txt", row)
    corner, left_out = (shares["images/fit/a.jpg"] for shares in yolo.answers("track's number"))
    assert (corner, left_out) == (pytest.approx({"sky": 0.5}, abs=0.01), None)
    yolo.photo("images/fit/b.jpg")
    yolo.text("labels/fit/b.txt", ROW)
    assert list(yolo.shares().values()) == [corner, SKY]


@pytest.mark.parametrize(
    ("images", "labels", "names", "text"),
    [
        ("images/", "labels/", "classes.txt", "sky"),
        ("", "", "data.yaml", "names: [sky]"),
        ("", "", "obj.names", "sky"),
    ],
)
def test_a_yolo_split_of_empty_files_is_background(files, images, labels, names, text):
    for split, rows in ("train", ROW), ("val", ""):
        files.photo(f"{split}/{images}a.jpg")
        files.text(f"{split}/{labels}a.txt", rows)
    files.text(names, text)
    assert list(files.shares().values()) == [SKY, {"sky": 0}]


def test_empty_notes_beside_photos_are_no_yolo_labels(files):
    files.photo("a.jpg")
    files.text("a.txt", "")
    assert files.only() is None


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


@pytest.mark.parametrize("run", ["runs/segment/train2", "runs/train/exp", "my_project/first"])
def test_training_plots_are_no_photos(yolo, run):
    plots = "results.png", "labels.jpg", "MaskPR_curve.png", "val_batch0_labels.jpg"
    yolo.photo("images/other/results.png", *(f"{run}/{plot}" for plot in plots))
    assert yolo.shares() == {"images/fit/a.jpg": SKY, "images/other/results.png": None}
    assert "Ultralytics" in yolo.dataset().notes[-1]
