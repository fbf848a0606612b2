import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy.io import savemat

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.choices import AmbiguityError
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from tests.engine.formats.documents import BINARY, SKY, paletted

RED = [(0, 0, 0), (9, 0, 0)]


@pytest.fixture
def one(files):
    files.photo("images/a.jpg")
    return files


@pytest.mark.parametrize(
    ("name", "make", "legend"),
    [
        ("a.png", lambda top: top(), BINARY),
        ("a.png", lambda top: top(15, 0, 255), "0,sky\n255,other"),
        ("a.png", lambda top: top() > 0, BINARY),
        ("a.png", lambda top: top() > 0, "0,other\n1,sky\n255,unknown"),
        ("a.tif", lambda top: top() > 0, "black,other\nwhite,sky"),
        ("a.png", lambda top: top(15, 1000, 256, np.uint16), "256,other\n1000,sky"),
        ("a.tif", lambda top: top(15, 70000, -1, np.int32), "-1,other\n70000,sky"),
        ("a.tif", lambda top: top(15, 0.9, 0.2, np.float32), "0-127,other\n128-255,sky"),
        ("a.bmp", lambda top: top(15, (7, 7, 7)), "0,other\n7,sky"),
        ("a.png", lambda top: top(15, (0, 0, 255)), "#000000,other\n#0000ff,sky"),
        ("a.png", lambda top: top(15, 128), "0,0,0,other\n128,128,128,sky"),
        ("a.gif", lambda top: top(), BINARY),
        ("a.pgm", lambda top: top(), BINARY),
        ("a.png", lambda top: top(15, (0, 0, 0, 255), (0, 0, 0, 0)), BINARY),
        ("a.png", lambda top: top(15, (255, 255, 255, 255), (255, 255, 255, 0)), BINARY),
        ("a.png", lambda top: paletted(top(15, 1), RED), "0,other\n1,sky"),
        ("a.png", lambda top: paletted(top(15, 1), [(9, 0, 0)] * 2), "0,other\n1,sky"),
        ("a.png", lambda top: paletted(top(15, 1), RED), "#090000,sky\nblack,other"),
        ("a.png", lambda top: paletted(top(15, 1), [(0, 0, 0), (3, 3, 3)]), "0-1,other\n3,sky"),
        ("a.png", lambda top: top()[::5, ::5], BINARY),
    ],
)  # fmt: skip
def test_kinds_of_mask_picture(one, name, make, legend):
    one.picture(f"masks/{name}", make(one.top))
    one.text("classes.csv", legend)
    assert one.only() == SKY


def test_sixteen_bit_grey_saved_as_rgb(one):
    cv2.imwrite(one.path("masks/a.png"), one.top(15, (3, 3, 3), 0, np.uint16))
    one.text("classes.csv", "0,other\n3,sky")
    assert one.only() == SKY


@pytest.mark.parametrize(
    ("photo", "mask"),
    [
        ("a.jpg", "a_mask.png"),
        ("a.jpg", "a.png"),
        ("a.png", "a_GT.bmp"),
        ("a.jpg", "mask_a.png"),
        ("images/a.jpg", "masks/a.jpg.png"),
        ("Images/IMG 1.JPG", "Ground Truth/img 1.PNG"),
        ("img/image_007.png", "ann/label_007.png"),
        ("train/0001.png", "train_labels/0001_L.png"),
        ("images/a.jpg", "y/a.png"),
        ("x/a.jpg", "y/a.png"),
        ("a.jpg", "a_mask.jpg"),
        ("photos/天空 \N{LATIN SMALL LETTER E WITH ACUTE}.jpg", "masks/天空 e\u0301.png"),
        ("leftImg8bit/val/c/c_1_leftImg8bit.png", "gtFine/val/c/c_1_gtFine_labelIds.png"),
        ("skin_masks/images/a.jpg", "skin_masks/masks/a.png"),
        ("images/face_mask_1.jpg", "masks/face_mask_1.png"),
        ("images/label.jpg", "masks/label.png"),
    ],
)
def test_masks_find_their_photos(files, photo, mask):
    files.photo(photo)
    files.mask(mask)
    files.text("classes.csv", BINARY)
    for stray in ".DS_Store", "Thumbs.db", "__MACOSX/._a.jpg", "notes.txt":
        files.text(stray, "x")
    assert files.shares() == {photo: SKY}
    assert files.dataset().skipped == []


@pytest.mark.parametrize(
    "layout",
    ["images/{}/a.jpg masks/{}/a.png", "{}/a.jpg {}/a_mask.png", "{}/images/a.jpg {}/masks/a.png"],
)
def test_the_same_stem_in_two_folders(files, layout):
    photo, mask = layout.split()
    for folder, rows in ("north", 15), ("south", 30):
        files.photo(photo.format(folder))
        files.mask(mask.format(folder), rows)
    files.text("classes.csv", BINARY)
    assert files.shares() == {photo.format("north"): SKY, photo.format("south"): {"sky": 0.5}}


def test_a_mask_never_goes_to_a_namesake(files):
    files.photo("images/north/a.jpg", "images/south/b.jpg", "images/beach.jpg", "images/c.jpg")
    for mask in "south/a.png", "south/b.png", "beach_night.png", "c.png":
        files.mask(f"masks/{mask}")
    files.text("classes.csv", BINARY)
    shares = files.shares()
    assert shares["images/north/a.jpg"] is shares["images/beach.jpg"] is None
    assert [message.rpartition("masks/")[2] for message in files.dataset().skipped] == [
        "beach_night.png: this mask has no photo",
        "south/a.png: this mask has no photo",
    ]


def test_a_mask_that_fits_two_photos_is_named(files):
    files.photo("images/north/a.jpg", "images/south/a.jpg")
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    assert "could be the mask of images/north/a.jpg, images/south" in files.dataset().skipped[0]


@pytest.mark.parametrize(
    "pattern", ["masks/{}/a.png", "{}/a.png", "{}_masks/a.png", "masks/a_{}.png"]
)
@pytest.mark.parametrize("inside", [1, 255])
def test_one_mask_for_each_class(one, pattern, inside):
    one.mask(pattern.format("sky"), 15, inside)
    one.mask(pattern.format("cloud"), 6, inside)
    one.mask(pattern.format("skin"), 0, inside)
    assert one.only() == {"sky": 0.25, "cloud": 0.1, "skin": 0}


def test_a_class_without_a_file_was_not_looked_for(files):
    files.photo("images/a.jpg", "images/b.jpg")
    files.mask("sky/a.png")
    files.mask("sky/b.png")
    files.mask("skin/b.png", 0)
    assert files.shares() == {"images/a.jpg": SKY, "images/b.jpg": {**SKY, "skin": 0}}


def test_a_damaged_mask_does_not_turn_its_folder_into_photos(files):
    for name in "abc":
        files.photo(f"images/{name}.jpg")
        files.mask(f"sky/{name}.png")
    files.text("sky/a.png", "")
    assert [bool(entry.annotation) for entry in files.dataset().entries] == [True] * 3


def test_several_classes_are_not_read_as_one(one):
    values = one.top(15, 1)
    values[40:] = 2
    one.picture("drawn/a.png", values)
    with pytest.raises(InputError, match=r"several values|no legend"):
        one.shares()


def test_masks_without_a_legend_are_named_by_the_user(one, tmp_path):
    one.mask("masks/a.png")
    with pytest.raises(InputError, match="hold value 0, value 255, but no legend"):
        one.dataset()
    (entry,) = find_datasets(one.root, unnamed=True)[0].entries
    assert entry.read_mask(entry.read_photo()).shares() == {"value 0": 0.75, "value 255": 0.25}
    (tmp_path / "mine.txt").write_text("value 255 -> sky\nvalue 0 -> other")
    assert one.only(tmp_path / "mine.txt") == SKY


def test_a_class_file_renames_and_declares(one, tmp_path):
    values = one.top(15, 1)
    values[30:45], values[45:] = 2, 3
    one.picture("masks/a.png", values)
    one.text("classes.csv", "0,person\n1,tree\n2,grass\n3,sky")
    mine = tmp_path / "mine.txt"
    mine.write_text("tree, grass -> vegetation\nperson -> people\nvegetation may contain sky")
    (mask,) = one.masks(mine).values()
    assert mask.shares() == {"people": 0.25, "sky": 0.25, "vegetation": 0.5}
    assert mask.truth("sky")[::15, 0].tolist() == [UNKNOWN, NO, UNKNOWN, YES]
    assert mask.truth("skin")[20, 0] == UNKNOWN


def test_a_given_legend_wins_and_may_rename(one, tmp_path):
    one.mask("masks/a.png")
    one.text("classes.csv", "0,other\n255,skin")
    (tmp_path / "mine.csv").write_text("0,other\n255,cloud\ncloud -> sky")
    assert one.only(tmp_path / "mine.csv") == SKY


def discs(inner, outer, scale=1):
    values = np.zeros((60 * scale, 80 * scale, *np.shape(inner)), np.uint8)
    cv2.circle(values, (25 * scale, 30 * scale), 20 * scale, outer, -1)
    cv2.circle(values, (55 * scale, 30 * scale), 15 * scale, inner, -1)
    return values


@pytest.mark.parametrize(
    ("sky", "tree", "legend"),
    [
        (255, 128, "0,other\n128,tree\n255,sky"),
        ((0, 0, 255), (0, 128, 0), "black,other\n#008000,tree\n#0000ff,sky\n#004080,boat"),
    ],
)
@pytest.mark.parametrize("damage", ["jpeg", "anti-aliased"])
def test_blended_masks_give_the_classes_that_were_drawn(one, sky, tree, legend, damage):
    if damage == "jpeg":
        one.picture("masks/a.jpg", discs(sky, tree, 2), quality=75)
    else:
        one.picture("masks/a.png", Image.fromarray(discs(sky, tree, 8)).reduce(4))
    one.text("classes.csv", legend)
    drawn = discs(1, 2, 8)
    expected = {"sky": (drawn == 1).mean(), "tree": (drawn == 2).mean()}
    shares = one.only()
    assert shares.pop("boat", 0) < 0.002
    assert shares == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("where", [np.s_[40:50, 40:50], np.s_[15, :], np.s_[3, 3]])
def test_an_unknown_value_is_named(one, where):
    values = one.top()
    values[where] = 77
    one.picture("masks/a.png", values)
    one.text("classes.csv", BINARY)
    with pytest.raises(InputError, match=r"a\.png: not in the legend: value 77"):
        one.shares()


def test_a_jpeg_of_close_values_is_refused(one):
    one.mask("masks/a.jpg", 13, 2)
    one.text("classes.csv", "0,other\n1,tree\n2,sky")
    with pytest.raises(InputError, match="compression"):
        one.shares()


def test_a_wrong_shape_is_named(one):
    one.picture("masks/a.png", one.top().T.copy())
    one.text("classes.csv", BINARY)
    with pytest.raises(InputError, match="60x80, which is not the shape of its photo, 80x60"):
        one.shares()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("drawn_on", ["upright", "file"])
@pytest.mark.parametrize("width", [60, 80])
def test_masks_of_turned_photos(files, orientation, drawn_on, width):
    raw = np.zeros((60, width), np.uint8)
    raw[:20, :25] = 255
    exif = Image.Exif()
    exif[274] = orientation
    files.picture("images/a.jpg", raw // 2 + 60, exif=exif)
    with Image.open(files.root / "images/a.jpg") as image:
        sky = np.asarray(ImageOps.exif_transpose(image)) > 120
    files.picture("masks/a.png", raw if drawn_on == "file" else sky)
    files.text("classes.csv", BINARY)
    frame = "stored" if drawn_on == "file" else "upright"
    shape_tells = orientation == 1 or (orientation >= 5 and width == 80)
    if not shape_tells:
        with pytest.raises(AmbiguityError, match=r"--mask-frame upright.*--mask-frame stored"):
            files.dataset()
    masks = files.masks() if shape_tells else files.masks(mask_frame=frame)
    assert ((masks["images/a.jpg"].truth("sky") == YES) == sky).all()


def test_voc_with_and_without_its_list(files):
    files.photo("JPEGImages/a.jpg")
    values = files.top(15, 15)
    values[15:18] = 255
    files.picture("SegmentationClass/a.png", paletted(values, [(n, 0, 0) for n in range(256)]))
    files.mask("SegmentationObject/a.png")
    with pytest.raises(InputError, match=r"no legend.*--read-as voc"):
        files.dataset()
    (mask,) = files.masks(read_as="voc").values()
    assert mask.truth("person")[[0, 16, 30], 0].tolist() == [YES, UNKNOWN, NO]
    files.mask("SegmentationClass/a.png", 15, (128, 0, 0))
    files.text("labels.txt", "__ignore__\n_background_\nsky\n")
    assert files.only() == SKY


def test_voc_itself_is_known_by_its_names(files):
    files.photo("JPEGImages/2007_000032.jpg")
    files.mask("SegmentationClass/2007_000032.png", 15, 1)
    assert files.only()["aeroplane"] == 0.25


def test_numbered_masks_do_not_vanish_among_soft_ones(files):
    files.photo("images/a.jpg", "images/b.jpg")
    files.picture("sky/a.png", cv2.GaussianBlur(files.top(), (5, 5), 0))
    files.mask("sky/b.png", inside=1)
    with pytest.raises(AmbiguityError, match=r"b\.png"):
        files.shares()


def test_cvat_colours(files):
    files.photo("JPEGImages/day/a.png")
    files.mask("SegmentationClass/day/a.png", 15, (250, 50, 83))
    files.text(
        "labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\nsky:250,50,83::"
    )
    assert files.only() == SKY


def test_published_layouts(files):
    files.photo("stanford/images/1.jpg", "clothing/photos/1.jpg", "msrc/Images/1_1_s.bmp")
    np.savetxt(files.path("stanford/labels/1.regions.txt"), files.top(15, 0, -1, int), "%d")
    files.text("stanford/labels/1.layers.txt", "1 2")
    savemat(files.path("clothing/annotations/pixel-level/1.mat"), {"groundtruth": files.top(15, 1)})
    savemat(
        files.path("clothing/label_list.mat"), {"label_list": np.array(["null", "skin"], object)}
    )
    files.mask("msrc/GroundTruth/1_1_s_GT.bmp", 15, (128, 128, 128))
    files.photo("ade/images/training/ADE_train_1.jpg")
    files.mask("ade/annotations/training/ADE_train_1.png", 15, 1)
    files.text("ade/objectInfo150.txt", "Idx\tRatio\tTrain\tVal\tName\n1\t0.1\t5\t2\tsky, heaven\n")
    found = {}
    for dataset in find_datasets(files.root):
        (entry,) = dataset.entries
        shares = entry.read_mask(entry.read_photo()).shares()
        found[dataset.format] = {name: share for name, share in shares.items() if share}
    assert found == {
        "ADE20K": SKY,
        "Clothing Co-Parsing": {"skin": 0.25},
        "MSRC": SKY,
        "Stanford Background": SKY,
    }


def test_splits_are_one_data_set(files):
    for split in "train", "valid":
        files.photo(f"{split}/a_jpg.rf.0f3.jpg")
        files.mask(f"{split}/a_jpg.rf.0f3_mask.png", 15, 1)
        files.text(f"{split}/_classes.csv", "Pixel Value, Class\n0, background\n1, sky")
    files.photo("test/b.jpg")
    assert list(files.shares().values()) == [SKY, SKY, None]


def test_one_bad_data_set_does_not_stop_the_others(files):
    for name in "good", "bad":
        files.photo(f"{name}/images/a.jpg")
        files.mask(f"{name}/masks/a.png")
    files.text("good/classes.csv", BINARY)
    bad, good = find_datasets(files.root)
    assert "no legend" in bad.skipped[0]
    assert (good.name, len(good.entries)) == ("good", 1)


def test_plain_photos_are_never_taken_for_masks(files):
    names = ["2019/a.jpg", "2020/a.png", "2020/a_mask.jpg", "masks/venice.jpg", "wine label.jpg"]
    files.photo(*names)
    assert files.shares() == dict.fromkeys(names)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_flat_photos_are_no_masks_of_their_namesakes(files, suffix):
    files.mask(f"images/a/x{suffix}", 15, (255, 255, 255))
    files.photo(f"images/b/x{suffix}")
    files.mask("masks/a/x.png")
    files.mask("masks/b/x.png")
    files.text("classes.csv", BINARY)
    assert files.shares() == {f"images/a/x{suffix}": SKY, f"images/b/x{suffix}": SKY}


def test_by_products_are_no_photos(one):
    one.mask("sky/a.png")
    one.mask("predictions/net/a.png", 30)
    one.photo("overlays/a.jpg")
    assert one.only() == SKY
