"""Exports, backups and removals: no metadata, no stray files, and no accidental truth."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, PngImagePlugin
from pycocotools import mask as coco_masks

from eigenregions.db.queries.runs import get_run
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.writers import pixel_polygons
from eigenregions.engine.photos.read import decode_photo
from eigenregions.engine.photos.stripping import without_metadata
from eigenregions.engine.workflows.data.backup import back_up, restore_backup
from eigenregions.engine.workflows.data.datasets import remove_dataset
from eigenregions.engine.workflows.data.export_masks import export_masks
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.explore.report import export_tables
from eigenregions.engine.workflows.label.labelling import Labeller
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from tests.engine.workflows.data.helpers import (
    count,
    noise,
    put_mask,
    query,
    save_mask,
    sky_rows,
    small_dataset,
    stored_files,
    stripes,
)

SECRET = b"where I live"


def private_photo(kind, size_wh=(40, 30), orientation=1, **options):
    exif = Image.Exif()
    exif[0x010E], exif[0x0112] = SECRET.decode(), orientation
    exif.get_ifd(0x8825)[2] = 1.0, 2.0, 3.0
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", SECRET.decode())
    file = io.BytesIO()
    photo = Image.fromarray(noise(5, (8, 6))).resize(size_wh)
    photo.save(file, kind, exif=exif, xmp=SECRET, comment=SECRET, pnginfo=text, **options)
    return file.getvalue() + SECRET


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("PNG", {}),
        ("JPEG", {"progressive": True, "restart_marker_blocks": 1}),
        ("JPEG", {"keep_rgb": True}),
        ("MPO", {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]}),
    ],
)
def test_stripping_keeps_the_pixels_and_nothing_else(kind, options, orientation):
    data = private_photo(kind, orientation=orientation, **options)
    clean = without_metadata(data)
    image = Image.open(io.BytesIO(clean))
    assert (SECRET in clean, dict(image.getexif()), getattr(image, "n_frames", 1)) == (False, {}, 1)
    assert image.format == ("JPEG" if orientation == 1 and kind != "PNG" else "PNG")
    np.testing.assert_array_equal(decode_photo(clean, "").pixels, decode_photo(data, "").pixels)


def test_exports_and_backups_carry_no_metadata(workspace, folder, tmp_path):
    (folder / "images" / "a.jpg").write_bytes(private_photo("JPEG", (80, 60)))
    save_mask(folder / "masks" / "a.png", 20, (80, 60))
    import_paths(workspace, [folder])
    assert any(SECRET in path.read_bytes() for path in workspace.pictures.files())
    export_masks(workspace, tmp_path / "masks.zip")
    back_up(workspace, tmp_path / "backup.zip")
    for name in "masks.zip", "backup.zip":
        with zipfile.ZipFile(tmp_path / name) as archive:
            assert not any(SECRET in archive.read(member) for member in archive.namelist())
    restore_backup(tmp_path / "backup.zip", restored := Workspace(tmp_path / "restored"))
    [report] = import_paths(restored, [folder, small_dataset(tmp_path / "e", "x", 9)])[:1]
    assert report.new_photos == 0
    assert query(restored, "SELECT photo_id FROM photo_names WHERE photo = 'x'") == [(4,)]


@pytest.mark.parametrize("coco", [False, True])
def test_an_export_pairs_equal_sizes_and_brings_no_new_photo(workspace, folder, tmp_path, coco):
    for stem, orientation in ("a", 6), ("b", 1):
        photo = private_photo("JPEG", (1200, 900), orientation)
        (folder / "images" / f"{stem}.jpg").write_bytes(photo)
    save_mask(folder / "masks" / "a.png", 400, (900, 1200))
    save_mask(folder / "masks" / "b.png", 300, (1200, 900))
    import_paths(workspace, [folder])
    (folder / "images" / "a.jpg").rename(tmp_path / "a.jpg")
    put_mask(workspace, "labels", "b", stripes("sky", "other", looked_for=["sky"]))
    export_masks(workspace, tmp_path / "out", coco=coco)
    sizes = [Image.open(path).size for path in sorted(tmp_path.glob("out/*/images/*"))]
    assert sizes == [(900, 1200), (1200, 900), (40, 30), (320, 240)]
    assert (tmp_path / "out" / "d" / "images" / "b.jpg").is_file()  # the original's own pixels

    save_mask(folder / "masks" / "c.png", 20)
    (tmp_path / "a.jpg").rename(folder / "images" / "a.jpg")
    import_paths(workspace, [folder])
    tables = "photos", "masks", "datasets", "dataset_photos"
    before = [count(workspace, table) for table in tables]
    assert not any(report.problems for report in import_paths(workspace, [tmp_path / "out"]))
    assert [count(workspace, table) for table in tables] == before  # nor is the correction undone

    other = Workspace(tmp_path / "other")
    names = [report.name for report in import_paths(other, [tmp_path / "out"])]
    assert names == ["d", "labels (imported)"]
    Labeller(other, "").apply(1, [])
    import_paths(other, [folder])
    assert count(other, "photos") == 3
    assert query(other, "SELECT max(exif_orientation) FROM photos") == [(6,)]


def test_a_mask_that_is_corrected_in_an_export_wins(workspace, folder, tmp_path):
    import_paths(workspace, [folder])
    export_masks(workspace, tmp_path / "out")
    save_mask(tmp_path / "out" / "d" / "masks" / "a.png", 20)
    import_paths(workspace, [(tmp_path / "out" / "d").rename(tmp_path / "back from review")])
    assert sky_rows(workspace) == [("d", "a", 20), ("d", "b", 10), ("d", "c", 10)]


def test_exported_predictions_never_become_the_truth(workspace, folder, tmp_path):
    import_paths(workspace, [folder])
    save_mask(tmp_path / "maps" / "a.png", 3)
    import_maps(workspace, tmp_path / "maps", "net", classes_file=folder / "classes.csv")
    export_masks(workspace, tmp_path / "out", ["net"])
    [report] = import_paths(workspace, [tmp_path / "out"])
    assert "--as-segmenter" in report.problems[0]
    assert import_maps(workspace, tmp_path / "out", "again").masks == 1
    assert len(sky_rows(workspace)) == 3


@pytest.mark.filterwarnings("ignore:__array__ implementation")  # inside pycocotools
@settings(max_examples=100)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12), fill=None))
def test_polygons_fill_to_exactly_their_pixels(inside):
    for area in inside, np.pad(inside, 1, constant_values=True):
        polygons = pixel_polygons(area)
        assert all(len(polygon) >= 8 for polygon in polygons)
        runs = coco_masks.frPyObjects(polygons, *area.shape) if polygons else []
        filled = sum((coco_masks.decode(each) for each in runs), np.zeros(area.shape, int))
        np.testing.assert_array_equal(filled, area)


def test_tables_replace_only_earlier_tables(workspace, folder, tmp_path):
    import_paths(workspace, [folder])
    run_id = queue_run(workspace, Settings.checked())
    with workspace.read() as cursor:
        run = get_run(cursor, run_id)
    with pytest.raises(InputError, match="one of the inputs"):
        export_tables(workspace, run, folder, ["csv"], overwrite=True)
    assert [path.name for path in folder.glob("*.csv")] == ["classes.csv"]
    for _ in range(2):
        export_tables(workspace, run, tmp_path / "out", ["csv"])
    (tmp_path / "out" / "scores.csv").write_text("my notes")
    with pytest.raises(InputError, match="--overwrite"):
        export_tables(workspace, run, tmp_path / "out", ["csv"])


@pytest.mark.parametrize("then", ["remove", "backup", "import"])
def test_an_interrupted_removal_finishes(workspace, folder, tmp_path, monkeypatch, then):
    rest = small_dataset(tmp_path / "rest", "x", first_seed=9)
    import_paths(workspace, [rest])
    files = stored_files(workspace)
    import_paths(workspace, [folder])
    workspace.pictures.files()[0].with_name(f".{'0' * 16}.part").write_bytes(b"half a photo")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "unlink", lambda *_, **__: 1 / 0)
        remove_dataset(workspace, "d")
    assert stored_files(workspace) > files
    {
        "remove": lambda: remove_dataset(workspace, "d"),
        "backup": lambda: back_up(workspace, tmp_path / "backup.zip"),
        "import": lambda: import_paths(workspace, [rest]),
    }[then]()
    assert stored_files(workspace) == files
