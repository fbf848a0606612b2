"""``train`` and ``classify``."""

import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import eigenregions as er
from eigenregions.db.queries.groups import held_out_photo_ids
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.features.dinov2 import Dinov2Options
from eigenregions.engine.formats.legends.class_files import read_classes
from eigenregions.engine.models.maps import fit_decoder
from eigenregions.engine.models.maps.files import SavedModel, builtin_model
from eigenregions.engine.models.maps.model import MapModel, single_classes
from eigenregions.engine.photos.batch import find_photos
from eigenregions.engine.photos.read import read_photo
from eigenregions.engine.photos.write import map_outputs
from eigenregions.engine.runtime.workers import threads
from eigenregions.engine.scenes.scene import scene, start_dataset, write_scene, write_scenes
from eigenregions.engine.workflows.apply import training
from eigenregions.engine.workflows.apply.classifying import (
    all_maps_zip,
    choose_model,
    class_folder,
    classify_files,
    legend_csv,
)
from eigenregions.engine.workflows.data.importing import import_paths
from tests.conftest import ROOT
from tests.pretrained import need_dinov2


@pytest.fixture
def train(monkeypatch):
    """Train briefly, in this process."""
    monkeypatch.setattr(training, "MOST_COPIES", 40)
    monkeypatch.setattr(fit_decoder, "MOST_STEPS", 60)
    monkeypatch.setattr(training, "DEFAULT_OPTIONS", Dinov2Options(48, (2,)))
    monkeypatch.setattr(training, "FINE_OPTIONS", Dinov2Options(48, (2,)))

    def run(workspace, **settings):
        settings.setdefault("features", "classic")
        with threads(1) as workers:
            return training.train_model(workspace, training.TrainingOptions(**settings), workers)

    return run


def test_classify_with_no_data_goes_on_past_a_bad_file(cli, tmp_path):
    folder, maps = tmp_path / "photos", tmp_path / "photos" / "maps"
    (folder / "trip").mkdir(parents=True)
    picture = Image.fromarray(scene(1)[0])
    turned = Image.Exif()
    turned[0x0112] = 6
    picture.resize((1000, 750)).save(folder / "trip" / "a.jpg", exif=turned)
    picture.save(folder / "b.png")
    picture.save(folder / "b.bmp")
    (folder / "bad.jpg").write_bytes(b"no photo")
    done = cli("classify", folder, "--format", "json", "--maps", maps, check=False)

    assert done.returncode == 1
    assert "bad.jpg" in done.stderr
    assert "the built-in model" in done.stderr
    rows = json.loads(done.stdout)
    assert [Path(row.pop("photo")).name for row in rows] == ["b.bmp", "b.png", "a.jpg"]
    prediction = builtin_model().predict(read_photo(folder / "b.png").pixels)
    assert rows[1] == pytest.approx(prediction.scores(), abs=1e-3)
    for name, chances in prediction.maps().items():
        assert Image.open(maps / name / "trip" / "a.png").size == (750, 1000)
        assert np.abs(np.asarray(Image.open(maps / name / "b-2.png")) - 255 * chances).max() < 1


def test_classify_loads_neither_scikit_learn_nor_numba(photo):
    command = [sys.executable, "-X", "importtime", ROOT / "eigenregions.py"]
    done = subprocess.run([*command, "classify", photo], capture_output=True, text=True, check=True)
    loaded = {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}
    assert "cv2" in loaded
    assert not loaded & {"sklearn", "numba", "scipy", "pandas"}


def test_class_names_stay_inside_the_folder_and_apart_from_the_photo_column(cli, photo, tmp_path):
    model = MapModel(("../../up", "..", "photo"), builtin_model().first, builtin_model().second)
    (tmp_path / "odd.npz").write_bytes(SavedModel(model, ["d"], 1, []).encode())
    maps = tmp_path / "a" / "b" / "maps"
    done = cli("classify", photo, "--model", tmp_path / "odd.npz", "--maps", maps, "--format=json")
    assert list(json.loads(done.stdout)[0]) == ["photo", "../../up", "..", "photo (class)"]
    assert [path.parents[1] for path in (tmp_path / "a").rglob("*.png")] == [maps] * 3


@given(
    st.lists(st.text("ab./\\:% ~\0", max_size=80) | st.sampled_from(["con", "nul"]), unique=True)
)
def test_each_class_has_one_plain_folder_of_its_own(names):
    folders = list(map(class_folder, names))
    assert len(set(folders)) == len(names)
    for folder in folders:
        assert 0 < len(folder) <= 60
        assert not set(folder) & set("./\\:\0")
        assert folder == folder.strip() not in ("con", "nul")


@pytest.mark.parametrize("name", ["sky", "traffic light", "végétation", "t-shirt"])
def test_ordinary_classes_keep_their_names(name):
    assert class_folder(name) == name


@pytest.mark.parametrize(("name", "message"), [("trained", "no trained model"), ("x", "No model")])
def test_a_missing_model_is_named(workspace, name, message):
    with pytest.raises(InputError, match=message):
        choose_model(workspace, name)


def test_train_reports_and_classify_uses_the_model(cli, imported, photo):
    need_dinov2()
    (row,) = json.loads(cli("train", "--class", "Sky", "--format", "json").stdout)
    assert row["class"] == "sky"
    assert row["iou"] > 0.8
    done = cli("classify", photo, "--format", "csv")
    assert "your model, trained with pretrained features" in done.stderr
    assert done.stdout.splitlines()[0] == "photo,sky"
    assert choose_model(imported, "builtin").saved.model.classes == builtin_model().classes


@pytest.mark.parametrize("features", ["classic", "dinov2"])
def test_training_never_reads_the_test_split(imported, train, monkeypatch, features):
    need_dinov2()
    read, fit, example = [], training.fit_stored, training.labelled_photo

    def noting(photo, classes):
        read.append(photo.source.photo_id)
        return example(photo, classes)

    monkeypatch.setattr(training, "labelled_photo", noting)
    monkeypatch.setattr(
        training, "fit_stored", lambda *a, **k: (fit(*a, **k), read.append(None))[0]
    )
    train(imported, classes=["sky"], features=features)
    with imported.read() as cursor:
        held_out = set(held_out_photo_ids(cursor))
    learnt, tested = read[: read.index(None)], read[read.index(None) + 1 :]
    assert held_out == set(tested) != set()
    assert learnt
    assert not held_out & set(learnt)


def test_a_model_of_generated_scenes_is_never_the_default(imported, train):
    with imported.write() as cursor:
        cursor.execute("UPDATE datasets SET kind = 'generated'")
    assert train(imported, classes=["sky"]).chosen.name == "demo"
    assert choose_model(imported).name == "builtin"
    assert "generated scenes" in choose_model(imported, "demo").summary


def test_without_the_weights_training_says_so_and_uses_the_classic_features(
    imported, train, offline
):
    trained = train(imported, classes=["sky"], features=None)
    assert "classic features" in trained.fallback
    assert "EIGENREGIONS_WEIGHTS" in trained.fallback
    assert isinstance(choose_model(imported).saved.model, MapModel)
    with pytest.raises(InputError, match="EIGENREGIONS_WEIGHTS"):
        train(imported, classes=["sky"], features="dinov2")


def test_a_pretrained_model_opens_without_its_weights_and_asks_for_them(
    imported, train, photo, request
):
    need_dinov2()
    train(imported, all_classes=True, features="dinov2")
    request.getfixturevalue("offline")
    model = choose_model(imported).saved.model
    assert model.pretrained == Dinov2Options(48, (2,))
    assert set(model.classes) == {"sky", "vegetation", "skin"}
    with threads(1) as workers, pytest.raises(InputError, match="EIGENREGIONS_WEIGHTS"):
        classify_files(model, find_photos([photo]), None, workers)


def test_without_the_weights_many_classes_get_a_decoder_of_classic_features(
    imported, train, offline, monkeypatch
):
    monkeypatch.setattr(training, "MOST_CLASSIC_CLASSES", 1)
    assert train(imported, classes=["sky", "vegetation"], features=None).fallback
    saved = choose_model(imported).saved
    assert not isinstance(saved.model, MapModel)
    assert saved.model.pretrained is None
    assert saved.report[0]["iou"] > 0.7


def test_the_demo_never_asks_for_the_weights(imported, train, offline):
    with imported.write() as cursor:
        cursor.execute("UPDATE datasets SET kind = 'generated'")
    assert train(imported, classes=["sky"], features=None).fallback is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": list(map(str, range(151)))}, "at most 150"),
        ({"classes": ["sky"], "all_classes": True}, "not both"),
        ({"features": "dino"}, "dinov2 or classic"),
        ({"patches": 0}, "patches must be"),
        ({"patches": 400, "features": "classic"}, "not the classic"),
    ],
)
def test_options_that_cannot_be_met_are_named(options, message):
    with pytest.raises(InputError, match=message):
        training.TrainingOptions(**options)


def test_a_capped_choice_of_photos_keeps_a_rare_class():
    shows = np.zeros((100, 2), bool)
    shows[:, 0], shows[97:, 1] = True, True
    assert training.some_of_each(shows, 12).tolist() == [*range(9), 97, 98, 99]
    assert training.some_of_each(shows, 500).tolist() == list(range(100))


def test_label_maps_come_with_their_legend_and_never_change_meaning(photo, tmp_path):
    def write(model, photo, **guard):
        with threads(1) as workers:
            found, outputs = find_photos([photo]), map_outputs(**guard)
            return list(classify_files(model, found, None, workers, outputs, labels=folder))

    folder, model = tmp_path / "labels", builtin_model()
    assert write(model, photo) == write(model, photo)
    legend = (folder / "classes.csv").read_text()
    assert legend.split() == ["value,class", "0,other", "1,sky", "2,vegetation", "3,skin"]
    labels = np.asarray(Image.open(folder / "scene.png"))
    assert np.mean((labels == 1) == (scene(1)[1].truth("sky") == 1)) > 0.95

    renamed = MapModel(("a", "b", "c"), model.first, model.second)
    with pytest.raises(InputError, match="would change its meaning"):
        write(renamed, Path(shutil.copy(photo, tmp_path / "second.png")), overwrite=True)
    with pytest.raises(InputError, match="--overwrite"):
        write(renamed, photo)
    assert (folder / "classes.csv").read_text() == legend


def test_evaluate_reads_the_label_maps(cli, tmp_path):
    folder = write_scenes(tmp_path / "scenes", 2)
    cli("classify", folder / "images", "--labels", tmp_path / "ours")
    scores = er.evaluate(folder, {"ours": tmp_path / "ours"}).scores.set_index("class")
    hit = union = 0
    for number, path in enumerate(sorted((folder / "images").iterdir())):
        result, truth = er.classify(path), scene(number)[1].truth("sky")
        assert result.legend[1] == "sky"
        hit += np.sum((result.labels == 1) & (truth == 1))
        union += np.sum((truth == 1) | ((result.labels == 1) & (truth == 0)))
    assert scores["pooled_iou"]["sky"] == pytest.approx(hit / union)


def test_all_maps_at_once_keep_photos_of_one_name_apart():
    photos = [(name, scene(1)[0], (40, 30)) for name in ("a.jpg", "../a.png")]
    with zipfile.ZipFile(io.BytesIO(all_maps_zip(builtin_model(), photos))) as archive:
        folders = ["labels", "maps/sky", "maps/vegetation", "maps/skin"]
        expected = {f"{folder}/{stem}.png" for folder in folders for stem in ("a", "a-2")}
        assert set(archive.namelist()) == expected | {"labels/classes.csv"}
        assert Image.open(archive.open("labels/a-2.png")).size == (40, 30)


def test_all_maps_at_once_keep_the_stems_by_which_evaluate_pairs_them():
    stems = ["cow_jpg.rf." + "0f" * 32, "Bob's 100% #2", "Screenshot at 10.15.03"]
    photos = [(f"up\\{stem}.jpg", scene(1)[0], (40, 30)) for stem in stems]
    with zipfile.ZipFile(io.BytesIO(all_maps_zip(builtin_model(), photos))) as archive:
        assert {f"labels/{stem}.png" for stem in stems} < set(archive.namelist())


def test_the_legend_of_label_maps_gives_back_odd_names_and_holds_no_formula(tmp_path):
    names = (
        "3d printer", "kid's toy", "salt & pepper", "c++", "=cost", "@home", "-x", '"q", r',
        "50%", "#1 seed", "a;b", "vehicle:car", "végétation", "天空", "sky",
    )  # fmt: skip
    combinations = (*single_classes(names), (0, 4), (4, 14))
    content = legend_csv(SimpleNamespace(classes=names, combinations=combinations))
    (tmp_path / "classes.csv").write_bytes(content)
    read = read_classes(tmp_path / "classes.csv").values
    assert [set(read[value]) for value in range(1, len(combinations))] == [
        {names[position] for position in members} for members in combinations[1:]
    ]
    assert not any(cell[0] in "=+-@" for _, cell in csv.reader(content.decode().splitlines()))


def test_too_few_examples(tmp_path, train):
    workspace = Workspace(tmp_path / "few")
    with pytest.raises(InputError, match="no photos"):
        train(workspace)
    start_dataset(folder := tmp_path / "scenes")
    people = [n for n in range(20) if scene(n)[1].shares().get("skin")]
    for number in set(range(20)) - set(people[2:]):
        write_scene(folder, number)
    import_paths(workspace, [folder])
    with pytest.raises(InputError, match="Too few examples of 'skin': training needs 3 photos"):
        train(workspace, classes=["sky", "skin"])
    assert choose_model(workspace).name == "builtin"
    trained = train(workspace)
    assert trained.chosen.saved.model.classes == ("sky", "vegetation")
    assert "'skin'" in trained.left_out[0]


def test_a_model_file_works_in_another_workspace(imported, train, tmp_path):
    train(imported, classes=["sky"])
    shutil.copy(imported.folder / "models" / "trained.npz", tmp_path / "mine.npz")
    chosen = choose_model(Workspace(tmp_path / "other"), str(tmp_path / "mine.npz"))
    assert chosen.saved.model.classes == ("sky",)
