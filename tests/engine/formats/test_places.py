import re
import shutil
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.archives import unpack
from eigenregions.engine.formats.places import places, safe_parts
from eigenregions.engine.photos.batch import is_empty
from eigenregions.engine.workflows.data.uploads import stage

# From Microsoft's "Naming Files, Paths, and Namespaces".
REFUSED = re.compile(r'[<>:"|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
STEMS = ["a", "A", "a?", "a*", "a_", "nul", "NUL", "nul_", "\xe9", "e\u0301", "a.", "a "]


@pytest.fixture(scope="module", autouse=True)
def _like_windows():
    touch = Path.touch

    def refusing(path, *arguments, **options):
        if REFUSED.search(path.name):
            raise OSError(22, "Invalid argument")
        touch(path, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "touch", refusing)
        yield


def placed(folder, *names):
    found = places(folder, dict.fromkeys(map(safe_parts, names)))
    return [found[safe_parts(name)].relative_to(folder).as_posix() for name in names]


@given(st.text("a./\\: \0", max_size=8))
def test_a_name_stays_inside_or_is_refused(tmp_path_factory, name):
    folder = tmp_path_factory.getbasetemp()
    try:
        assert folder in (folder / placed(folder, name)[0]).resolve().parents
    except InputError as error:
        assert "outside" in str(error)


def test_every_file_gets_a_place_of_its_own_that_windows_takes(tmp_path):
    names = [f"{d}/{stem}{end}" for d in STEMS for stem in STEMS for end in ("", ".jpg", ".JPG")]
    found = placed(tmp_path, *names)
    assert len({unicodedata.normalize("NFD", path).lower() for path in found}) == len(names)
    assert not [part for path in found for part in path.split("/") if REFUSED.search(part)]


def test_only_twins_and_their_namesakes_are_tagged(tmp_path):
    upper, lower, mask, *rest = placed(tmp_path, "p/A.jpg", "p/a.jpg", "m/a.png", "p/b.j", "P/c.j")
    assert upper == "p/A~559aead0.jpg"
    assert Path(mask).stem == Path(lower).stem != "a"
    assert rest == ["p/b.j", "P/c.j"]


def test_a_file_and_a_folder_are_kept_apart(tmp_path):
    file, inner = placed(tmp_path, "notes", "Notes/a.txt")
    assert file.lower() != inner.partition("/")[0].lower()


def test_a_file_system_that_keeps_any_name_gets_them_as_they_are(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "touch", lambda path: path.write_bytes(b""))
    names = ["A.jpg", "a.jpg", "a?.jpg", "nul.jpg"]
    assert placed(tmp_path, *names) == names
    assert not any(tmp_path.iterdir())


def test_uploads_that_differ_in_case_are_both_kept(workspace):
    folder = stage(workspace, [("A.jpg", b"1"), ("a.jpg", b"2"), ("b?.jpg", b"3")]) / "upload"
    files = {path.name.lower(): path.read_bytes() for path in folder.iterdir()}
    assert sorted(files.values()) == [b"1", b"2", b"3"]
    assert files["b_.jpg"] == b"3"


def test_a_folder_that_the_finder_has_shown_is_empty(tmp_path):
    (tmp_path / ".DS_Store").write_bytes(b"")
    assert is_empty(tmp_path)
    (tmp_path / "a.jpg").write_bytes(b"")
    assert not is_empty(tmp_path)


@pytest.mark.parametrize("kind", ["masks", "coco"])
def test_no_photo_gets_the_mask_of_another(files, tmp_path, kind):
    for stem, rows in {"A": 6, "a": 12, "b?": 18, "nul": 24, "c": 30}.items():
        files.photo(f"images/{stem}.jpg")
        if kind == "masks":
            files.mask(f"masks/sky/{stem}.png", rows)
        else:
            files.sky(kind, f"annotations/{rows}", f"{stem}.jpg", rows)
    unpack(Path(shutil.make_archive(tmp_path / "set", "zip", files.root)), tmp_path / "out")
    files.root = tmp_path / "out"
    shares = files.shares()
    found = {re.sub(r"~\w+", "", Path(name).stem): share for name, share in shares.items() if share}
    expected = {"A": 0.1, "a": 0.2, "b_": 0.3, "nul_": 0.4, "c": 0.5}
    assert {stem: share["sky"] for stem, share in found.items()} == expected


@pytest.mark.parametrize("kind", ["masks", "coco"])
@pytest.mark.parametrize(
    "names",
    [("a?.jpg", "a*.jpg", "a.jpg"), ("a?.jpg", "a*.png"), ("a?.jpg", "a_.png"), ("a.jpg", "a.JPG")],
    ids=" ".join,
)
def test_a_photo_without_a_mask_gets_none(files, tmp_path, kind, names):
    labelled, *unlabelled = names
    files.photo(*(f"images/{name}" for name in unlabelled), size_wh=(160, 120))
    for name in labelled, "c.jpg":
        files.photo(f"images/{name}")
        if kind == "masks":
            files.mask(f"masks/sky/{Path(name).stem}.png")
        else:
            files.sky(kind, f"annotations/{name[0]}", name)
    unpack(Path(shutil.make_archive(tmp_path / "set", "zip", files.root)), tmp_path / "out")
    files.root = tmp_path / "out"
    photos = [(entry, entry.read_photo()) for entry in files.dataset().entries]
    with_mask = [photo.size_wh for entry, photo in photos if entry.read_mask(photo)]
    is_unclear = kind == "masks" and "a.JPG" in names  # a.png could be the mask of either
    assert len(photos) == len(names) + 1
    assert with_mask == [(80, 60)] * (1 if is_unclear else 2)
