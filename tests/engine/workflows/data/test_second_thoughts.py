"""What people do after a first import: edit files, rename classes, bring a colleague's work."""

import json
import shutil
import unicodedata

import pytest
from PIL import Image

from eigenregions.db.workspace import Workspace
from eigenregions.engine.commands.runs import carry_out
from eigenregions.engine.errors import InputError
from eigenregions.engine.workflows.data.export_masks import export_masks
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.data.helpers import query


@pytest.fixture
def photo(scenes):
    return min((scenes / "images").iterdir())


def test_a_background_that_gets_a_name_is_a_class(workspace, photo):
    Image.new("L", Image.open(photo).size).save(photo.parents[1] / "masks" / f"{photo.stem}.png")
    legend = photo.parents[1] / "mine.csv"
    legend.write_text("0,background\n1-255,thing\n")
    import_paths(workspace, [photo.parents[1]], classes_file=legend, renames={"other": "wall"})
    found = f"SELECT class, share FROM results.masks WHERE photo = '{photo.stem}' ORDER BY class"
    assert query(workspace, found) == [("thing", 0), ("wall", 1)]


def test_a_second_persons_data_set_is_ranked_in_any_format(workspace, scenes, photo, tmp_path):
    import_paths(workspace, [scenes])
    report = import_maps(workspace, scenes, "whole")
    assert (report.masks, report.problems) == (6, [])

    (tmp_path / "bob").mkdir()
    shutil.copy(photo, tmp_path / "bob" / f"renamed{photo.suffix}")
    Image.new("RGB", (320, 240)).save(tmp_path / "bob" / "new.jpg")
    shape = {"label": "sea", "points": [[0, 0], [319, 59]], "shape_type": "rectangle"}
    for name in f"renamed{photo.suffix}", "new.jpg":
        path = (tmp_path / "bob" / name).with_suffix(".json")
        path.write_text(json.dumps({"shapes": [shape], "imagePath": name}))
    [problem] = import_maps(workspace, tmp_path / "bob", "bob").problems
    assert problem.endswith("new.jpg: this photo has not been imported")
    shares = """
        SELECT dataset_photos.name, share FROM masks JOIN mask_shares USING (mask_id)
        JOIN dataset_photos USING (dataset_id, photo_id) WHERE class = 'sea'
    """
    assert query(workspace, shares) == [(photo.stem, 0.25)]


def test_an_export_keeps_its_notes_where_accents_are_spelled_apart(workspace, photo, tmp_path):
    scenes = photo.parents[1]
    for path in list(scenes.glob(f"*/{photo.stem}.*")):
        path.rename(path.with_stem("café"))
    import_paths(workspace, [scenes], tags=["mine"])
    export_masks(workspace, tmp_path / "out")
    for path in list((tmp_path / "out").rglob("café.*")):
        path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))
    other = Workspace(tmp_path / "other")
    import_paths(other, [tmp_path / "out"])
    assert query(other, "SELECT count(*) FROM tags") == [(6,)]


def test_an_export_is_zipped_in_any_letter_case(workspace, scenes, tmp_path):
    import_paths(workspace, [scenes])
    export_masks(workspace, tmp_path / "MASKS.ZIP")
    assert (tmp_path / "MASKS.ZIP").read_bytes().startswith(b"PK")
    with pytest.raises(InputError, match="already holds something"):
        export_masks(workspace, tmp_path / "MASKS.ZIP")


def test_a_folder_without_photos_says_what_it_holds(workspace, tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "IMG_1.CR2").touch()
    [report] = import_paths(workspace, [tmp_path / "raw"])
    assert report.problems[0].endswith(
        "camera raw files cannot be read; convert them to JPEG, PNG or TIFF"
    )


def test_rows_are_utf_8_whatever_the_code_page(cli, workspace, scenes, monkeypatch):
    import_paths(workspace, [scenes], name="天空")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "天空" in cli("datasets", "list", "--format", "csv").stdout


def test_a_file_in_the_place_of_a_folder_is_named(cli, photo):
    message = cli("--workspace", photo, "datasets", "list", check=False).stderr
    assert message == f"Error: {photo}: File exists. A file is in the way: name a folder.\n"


def test_ctrl_c_says_how_to_go_on(workspace, monkeypatch, capsys):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("eigenregions.engine.workflows.study.execute.execute_run", interrupt)
    with pytest.raises(KeyboardInterrupt):
        carry_out(workspace, 3)
    assert "`eigenregions runs resume 3`" in capsys.readouterr().err
