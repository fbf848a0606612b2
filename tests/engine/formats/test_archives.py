import hashlib
import io
import shutil
import tarfile
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import savemat
from typer.testing import CliRunner

from eigenregions.engine.commands.main import app
from eigenregions.engine.errors import InputError
from eigenregions.engine.formats import archives
from eigenregions.engine.formats.archives import unpack
from eigenregions.engine.formats.downloads import PUBLIC_SETS, content_digest, fetch


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def listing(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())


def test_a_zip_keeps_its_folders_and_names(tmp_path):
    members = {"a/天.jpg": "1", "b\\c.jpg": "2", "__MACOSX/a/._x": "", "a/.DS_Store": "", "XX": "3"}
    path = zipped(tmp_path / "x.zip", members)
    path.write_bytes(path.read_bytes().replace(b"XX", "é".encode()))  # unflagged, as macOS writes
    unpack(path, tmp_path / "out")
    assert listing(tmp_path / "out") == ["a/天.jpg", "b/c.jpg", "é"]


@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "{}/x", "C:\\x", "C:x"])
def test_nothing_is_written_outside(tmp_path, name):
    path = zipped(tmp_path / "x.zip", {"fine": "1", name.format(tmp_path): "2"})
    with pytest.raises(InputError, match="outside its folder"):
        unpack(path, tmp_path / "out")
    assert listing(tmp_path) == ["x.zip"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_file_is_not_lost_to_another_of_its_name(tmp_path):
    def twice(name, second):
        members = {zipfile.ZipInfo(name): "1", zipfile.ZipInfo(name): second}
        unpack(zipped(tmp_path / "x.zip", members), tmp_path / "out")

    with pytest.raises(InputError, match=r"two different files are called 'a\.jpg'"):
        twice("a.jpg", "2")
    twice(".DS_Store", "2")
    twice("a.jpg", "1")
    assert listing(tmp_path / "out") == ["a.jpg"]


def test_links_are_left_out(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    unpack(zipped(tmp_path / "x.zip", {link: "..", "a": "1"}), tmp_path / "zip")
    with tarfile.open(tmp_path / "x.tar.gz", "w:gz") as tar:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, ".."
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo("link/a"), io.BytesIO())
    unpack(tmp_path / "x.tar.gz", tmp_path / "tar")
    assert listing(tmp_path) == ["tar/link/a", "x.tar.gz", "x.zip", "zip/a"]


def test_too_many_files_and_a_cut_archive(tmp_path, monkeypatch):
    path = zipped(tmp_path / "x.zip", dict.fromkeys("abc", "1"))
    monkeypatch.setattr(archives, "MAX_FILES", 2)
    with pytest.raises(InputError, match="limit of 2 files"):
        unpack(path, tmp_path / "out")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="truncated or damaged"):
        unpack(path, tmp_path / "out")


@pytest.fixture
def address(tmp_path, monkeypatch):
    """Where a loopback server offers `tmp_path`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_digest_is_that_of_a_sha256sum_listing(files):
    for name in "d/b.txt", "d/B.txt.txt", "d/c.bin":
        files.text(name, "x")
    each = hashlib.sha256(b"x").hexdigest()
    expected = hashlib.sha256(f"{each}  d/B.txt.txt\n{each}  d/b.txt\n".encode()).hexdigest()
    assert content_digest(files.root, ("d/*.txt",)) == expected


@pytest.mark.parametrize(("name", "kind"), [("stanford", "gztar"), ("clothing", "zip")])
def test_download_checks_and_imports(files, address, tmp_path, monkeypatch, cli, name, kind):
    if name == "stanford":
        files.photo("images/1.jpg")
        np.savetxt(files.path("labels/1.regions.txt"), files.top(15, 0, 2), "%d")
    else:
        files.photo("photos/1.jpg", "example.jpg")
        savemat(files.path("annotations/pixel-level/1.mat"), {"groundtruth": files.top(15, 1)})
        savemat(files.path("label_list.mat"), {"label_list": np.array(["null", "skin"], object)})
    archive = shutil.make_archive(tmp_path / "public", kind, tmp_path, "set")
    command = ["download", name, "--url", address + archive.removeprefix(str(tmp_path))]
    assert "content check failed" in str(CliRunner().invoke(app, command).exception)
    public = PUBLIC_SETS[name]
    sample = replace(public, digest=content_digest(files.root, public.files))
    monkeypatch.setitem(PUBLIC_SETS, name, sample)
    done = CliRunner().invoke(app, command)
    assert done.exit_code == 0, done.output
    assert public.credit in done.stderr and public.terms in done.stderr
    assert "1 photo, 1 new; 1 mask" in done.stderr
    assert ",0.25" in cli("results", "masks", "--format", "csv").stdout


@pytest.mark.parametrize(
    ("name", "folder"), [("stanford", "iccv09Data"), ("clothing", "clothing-co-parsing")]
)
def test_the_published_layouts_download(shared, address, tmp_path, name, folder):
    source, public, steps = shared / "formats/datasets", PUBLIC_SETS[name], []
    shutil.make_archive(tmp_path / "public", "zip", source, folder)
    digest = content_digest(source / folder, public.files)
    sample = replace(public, url=f"{address}/public.zip", digest=digest)
    assert fetch(sample, tmp_path / "out", lambda *step: steps.append(step)).name == folder
    assert steps[-1][1:] == ((tmp_path / "public.zip").stat().st_size // 1000,) * 2


def test_a_missing_download_is_named(address, tmp_path):
    with pytest.raises(InputError, match=r"gone\.zip could not be downloaded \(404"):
        fetch(replace(PUBLIC_SETS["clothing"], url=f"{address}/gone.zip"), tmp_path / "out")
