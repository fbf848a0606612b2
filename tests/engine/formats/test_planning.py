"""The plan: splits, overrides, what is said of each file, and the dry run."""

import json
import os
import pickle

import pytest
from typer.testing import CliRunner

import eigenregions as er
from eigenregions.engine.commands.main import app
from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.choices import AmbiguityError, Choices
from eigenregions.engine.formats.dataset import one_per_cause
from eigenregions.engine.formats.detect.siblings import grouped
from eigenregions.engine.formats.placing import frame_question
from eigenregions.engine.formats.planning import find_datasets
from tests.engine.formats.documents import BINARY, SKY


def splits(dataset):
    return {entry.relative: entry.split for entry in dataset.entries}


@pytest.mark.parametrize(
    "layout",
    [
        "{}/a.jpg {}annot/a.png",
        "images/{}/a.jpg masks/{}/a.png",
        "{}/images/a.jpg {}/masks/a.png",
        "{}_images/a.jpg {}_masks/a.png",
        "images/{}2017/a.jpg masks/{}2017/a.png",
    ],
)
def test_splits_by_folder(files, layout):
    photo, mask = layout.split()
    names = {"train": "train", "valid": "val", "Test": "test"}
    for rows, name in enumerate(names, 1):
        files.photo(photo.format(name))
        files.mask(mask.format(name), 15 * rows)
    files.text("classes.csv", BINARY)
    assert splits(files.dataset()) == {photo.format(name): split for name, split in names.items()}
    assert [files.shares()[photo.format(name)]["sky"] for name in names] == [0.25, 0.5, 0.75]
    assert set(splits(files.dataset(split="none")).values()) == {None}


def test_splits_by_list_and_by_annotation_file(files):
    files.photo("voc/JPEGImages/a.jpg", "voc/JPEGImages/b.1.jpg", "coco/a.jpg", "coco/b.jpg")
    files.mask("voc/SegmentationClass/a.png", 15, 1)
    files.text("voc/class_names.txt", "background\nsky")
    for name, text in ("train", "a\n"), ("val", "b.1\n"), ("trainval", "a\nb.1\n"):
        files.text(f"voc/ImageSets/Segmentation/{name}.txt", text)
    files.sky("coco", "coco/instances_test2017")
    files.sky("coco", "coco/trainval", "b.jpg")
    assert list(map(splits, find_datasets(files.root))) == [
        {"a.jpg": "test", "b.jpg": None},
        {"JPEGImages/a.jpg": "train", "JPEGImages/b.1.jpg": "val"},
    ]


@pytest.mark.parametrize(
    "lists",
    [
        {"autosplit_train.txt": "./images/0.jpg", "autosplit_test.txt": "./images/1.jpg"},
        {"train_list.txt": "images/0.jpg masks/0.png", "test_ids.txt": "1", "val_log.txt": "0 .3"},
        {"train.csv": ",image\n1,0.jpg", "test.csv": ',image\n0,"1.jpg"'},
        {"metadata.csv": "sep=;\nMy photos\nn;Split;image_id\n1;train;0\n0;Test;1"},
    ],
)
def test_lists_of_splits_as_people_write_them(files, lists):
    files.photo("images/0.jpg", "images/1.jpg")
    for name, text in lists.items():
        files.text(name, text)
    assert list(splits(files.dataset()).values()) == ["train", "test"]


def test_the_lists_of_several_folds_are_a_question(files):
    files.photo("a.jpg", "b.jpg")
    for fold, (train, test) in enumerate(["ab", "ba"]):
        files.text(f"fold{fold}/train.txt", train)
        files.text(f"fold{fold}/test.txt", test)
    with pytest.raises(AmbiguityError, match="split the photos differently") as asked:
        files.dataset()
    chosen = [files.dataset(**vars(choices)) for choices in asked.value.answers.values()]
    assert [splits(dataset)["a.jpg"] for dataset in chosen] == ["train", "test", None]


def test_chance_words_are_no_splits(files):
    files.photo("test drive/a.jpg", "train station/b.jpg", "contest/c.jpg", "x/test/d.jpg")
    assert list(splits(files.dataset()).values()) == [None, None, None, "test"]
    assert splits(find_datasets(files.root / "x/test")[0]) == {"d.jpg": None}
    files.photo("x/train/e.jpg")
    assert splits(find_datasets(files.root / "x/test")[0]) == {"d.jpg": "test"}


@pytest.mark.parametrize(
    "names", ["train trainannot", "images/train labels/train", "x y", "a/images b/masks"]
)
def test_photos_and_masks_may_be_named_apart(files, names):
    photos, masks = names.split()
    files.photo(f"{photos}/a.jpg", "private/b.jpg")
    files.mask(f"{masks}/a.png")
    ((path, *beside),) = grouped([files.root / photos, files.root / masks])
    ((entry,),) = (d.entries for d in find_datasets(path, files.text("k", BINARY), beside=beside))
    assert entry.read_mask(entry.read_photo()).shares() == SKY


def test_overrides_read_a_layout_that_nothing_explains(files):
    files.photo("raw/cam_007.png", "thumbs/cam_007.png")
    files.mask("out/m-7.png")
    files.text("classes.csv", BINARY)
    choices = {"photos": "raw", "masks": "out/*.png", "pair_by": r"0*(\d+)"}
    assert files.shares(**choices) == {"raw/cam_007.png": SKY}
    with pytest.raises(InputError, match="--masks uot matches no file"):
        files.dataset(masks="uot")


def test_masks_of_a_fixed_size_may_be_stretched(files):
    files.photo("images/a.jpg", size_wh=(50, 50))
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    with pytest.raises(InputError, match="--stretch"):
        files.shares()
    assert files.only(stretch=True) == SKY


def test_every_file_is_accounted_for(files):
    files.photo("images/a.jpg")
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    for name in "images/a.CR2", "images/b.dng", "images/c.jxl", "clip.mp4", "README.md":
        files.text(name, "x")
    dataset = files.dataset()
    assert [path.name for path in dataset.passed_over] == ["README.md", "clip.mp4", "a.CR2"]
    assert [message.split("/")[-1][:5] for message in dataset.skipped] == ["b.dng", "c.jxl"]
    assert len(dataset.notes) == 2


def test_a_folder_that_cannot_be_read_costs_only_itself(files, monkeypatch):
    files.photo("a.jpg", "lost+found/b.jpg")
    scandir = os.scandir

    def refuse(path):
        if "lost+found" in str(path):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert files.shares() == {"a.jpg": None}
    assert files.dataset().skipped[0].endswith("lost+found: Permission denied")


def test_one_cause_gives_one_message():
    same = [f"m/{n}.png: this mask has no photo" for n in range(702)]
    alike = [f"m/{n}.png: not in the legend: value {n}." for n in range(702)]
    first, second, third = one_per_cause([*same, *alike, "x.json: damaged"])
    assert "more: this mask has no photo" in first
    assert second.endswith("value 0. Likewise m/1.png, m/2.png, m/3.png and 698 more.")
    assert third == "x.json: damaged"


def test_choices_are_checked_and_questions_pickle():
    for bad in {"mask_frame": "raw"}, {"count_from": 2}, {"pair_by": "("}:
        with pytest.raises(InputError):
            Choices(**bad)
    question = frame_question("a.png")
    assert str(pickle.loads(pickle.dumps(question))) == str(question)


@pytest.fixture
def unclear(files):
    files.turned_photo("train/a.jpg", 3)
    files.photo("train/b.jpg")
    files.mask("trainannot/a.png")
    files.text("classes.csv", BINARY)
    return files.root


def test_a_dry_run_prints_the_plan_and_stores_nothing(unclear, tmp_path):
    def dry_run(*options):
        arguments = ["--workspace", tmp_path / "ws", "import", unclear, "--dry-run", *options]
        done = CliRunner().invoke(app, [*map(str, arguments), "--format", "json"])
        return done.exit_code, json.loads(done.stdout)

    code, rows = dry_run()
    assert (code, rows[-1]["part"]) == (1, "question")
    choices = Choices(mask_frame="stored", stretch=False, count_from=0, photos=["train"])
    code, rows = dry_run(*choices.arguments())
    parts = {row["part"]: row for row in rows}
    assert [parts[part]["count"] for part in ("photos", "masks", "no annotation")] == [2, 1, 1]
    assert (code, parts["frame"]["value"], parts["splits"]["value"]) == (0, "stored", "train 2")
    assert dry_run("--list")[1][0]["annotation"] == "trainannot/a.png"
    (unclear / "classes.csv").unlink()
    code, rows = dry_run("--mask-frame=stored")
    assert (code, rows[1]["count"], "no legend" in rows[-1]["value"]) == (1, 2, True)
    assert not (tmp_path / "ws").exists()


def test_the_library_shows_the_plan_and_takes_the_answer(unclear, tmp_path):
    workspace = er.Workspace(tmp_path / "ws")
    plan = workspace.import_photos(unclear, dry_run=True)
    assert "--mask-frame" in plan.questions[0]
    assert "trainannot" in plan._repr_html_()
    with pytest.raises(InputError, match="Which frame"):
        workspace.import_photos(unclear)
    assert workspace.datasets().empty
    with pytest.raises(InputError, match="mask_frames is not an argument"):
        workspace.import_photos(unclear, mask_frames="stored")
    assert workspace.import_photos(unclear, mask_frame="stored").datasets["masks"].tolist() == [1]


def test_a_dead_link_does_not_stop_the_plan(files):
    files.photo("a.jpg")
    files.path("b.png").symlink_to(files.root / "gone")
    good, dead = files.dataset().entries
    assert good.read_photo().size_wh == (80, 60)
    with pytest.raises(InputError, match=r"b\.png"):
        dead.read_photo()
