import cv2
import numpy as np
import pytest
from PIL import Image

import eigenregions as er
from eigenregions.db.workspace import Workspace


def write_set(folder, horizons, legend="0,other\n1,sky\n", video=False):
    random = np.random.default_rng(list(folder.name.encode()))
    landscape = cv2.resize(random.integers(0, 256, (6, 40, 3), np.uint8), (640, 48))
    for part in "images", "masks":
        (folder / part).mkdir(parents=True)
    (folder / "classes.csv").write_text(f"value,class\n{legend}")
    for number, horizon in enumerate(horizons):
        pixels = random.integers(0, 256, (48, 64, 3), np.uint8)
        pixels = landscape[:, 6 * number : 6 * number + 64] if video else pixels
        sky = np.tile(np.arange(48)[:, None] < horizon, 64).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"images/{folder.name}_{number}.png")
        Image.fromarray(sky).save(folder / f"masks/{folder.name}_{number}.png")
    return folder


LOW, HIGH = range(20, 36), range(4, 20)


@pytest.fixture
def library(workspace, tmp_path):
    library = er.Workspace(workspace.folder)
    library.import_photos(write_set(tmp_path / "low", LOW))
    return library


def test_a_shift_in_size_is_found_and_mapped(library, tmp_path):
    library.import_photos(write_set(tmp_path / "high", HIGH))
    shift = library.shift("low", "high")
    [row] = shift.table.to_dict("records")
    assert (row["class"], row["verdict"], row["frequency_b"]) == ("sky", "shifted", 1)
    assert (row["size_a"], row["size_b"]) == pytest.approx((27.5 / 48, 11.5 / 48))
    assert shift.difference("sky").mean() == pytest.approx(-16 / 48)
    assert shift.plot("sky").to_dict()["layer"]


def test_an_undeclared_video_counts_once_and_still_has_its_map(library, tmp_path):
    library.import_photos(write_set(tmp_path / "clip", HIGH, video=True))
    shift = library.shift("low", "clip")
    [row] = shift.table.to_dict("records")
    assert (row["verdict"], row["groups_b"], np.isnan(row["p_value"])) == ("no evidence", 1, True)
    assert "too few independent groups" in repr(shift)
    assert shift.difference("sky").min() < -0.5


def test_a_class_that_was_not_looked_for_has_not_shifted(library, tmp_path):
    library.import_photos(write_set(tmp_path / "roofs", HIGH, legend="0,other\n1,roof\n"))
    table = library.shift("low", "roofs").table.set_index("class")
    assert set(table["verdict"]) == {"no evidence"}
    assert table.loc["sky", "reason"] == "it was not looked for in roofs"


def test_a_class_that_is_always_under_one_percent_has_not_shifted(tmp_path):
    library = er.Workspace(tmp_path / "specks")
    for name in "ab":
        for path in write_set(tmp_path / name, [0] * 6).glob("masks/*"):
            Image.fromarray(np.eye(48, 64, 60, np.uint8)).save(path)
        library.import_photos(tmp_path / name)
    shift = library.shift("a", "b")
    assert shift.table["verdict"].tolist() == ["no evidence"]
    assert shift.plot("sky").to_dict()["layer"]


def test_a_mask_stays_left_out_until_what_it_marks_changes(library, tmp_path):
    library.import_photos(write_set(tmp_path / "high", HIGH))
    er.Audit(Workspace(tmp_path / "workspace"), [1]).leave_out("low_3")

    def kept(legend):
        (tmp_path / "low/classes.csv").write_text(f"value,class\n{legend}")
        library.import_photos(tmp_path / "low")
        return library.shift("low", "high").table["groups_a"].max()

    assert kept("0,other\n1,sky\n2,roof\n") == 15
    assert kept("0,sky\n1,roof\n") == 16


def test_a_tag_is_compared_with_the_rest_of_its_data_set(library, tmp_path):
    library.import_photos(write_set(tmp_path / "more", HIGH[:8]), name="low", tags="night")
    [row] = library.shift("low", "night").table.to_dict("records")
    assert (row["groups_a"], row["groups_b"], row["verdict"]) == (16, 8, "shifted")


def test_sides_that_cannot_be_told_are_refused(library, tmp_path):
    library.import_photos(write_set(tmp_path / "high", HIGH), tags="low")
    with pytest.raises(er.InputError, match="Write dataset:low or tag:low"):
        library.shift("low", "high")
    with pytest.raises(er.InputError, match="are the same masks"):
        library.shift("tag:low", "high")
    with pytest.raises(er.InputError, match="no data set or tag called 'lo'"):
        library.shift("lo", "high")


def test_the_videos_of_driving_are_noticed(shared, tmp_path):
    library = er.Workspace(tmp_path / "driving")
    library.import_photos(shared / "driving")
    table = library.shift("train", "val").table
    assert set(zip(table["groups_a"], table["groups_b"], strict=True)) == {(3, 1)}
