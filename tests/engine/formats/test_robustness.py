"""Damaged files may raise `InputError` and nothing else; limits hold under a cap on memory."""

import json
import os
import random
import struct
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.archives import unpack
from eigenregions.engine.formats.legends.class_files import read_classes
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.photos.read import decode_photo
from tests.conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROUNDS = int(os.environ.get("EIGENREGIONS_FUZZ_ROUNDS", "60"))
ODD_VALUES = [None, True, -1, 0, 3, 2**70, 1e300, float("nan"), "", "x", "../\0", [], [[]], {}, [1]]

BOX = [0, 0, 80, 0, 80, 15, 0, 15]
FRAME = {"original_width": 80, "original_height": 60}
DOCUMENTS = {
    "coco": {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 80, "height": 60}],
        "categories": [{"id": 1, "name": "sky"}],
        "annotations": [
            {"image_id": 1, "category_id": 1, **fields}
            for fields in (
                {"segmentation": [BOX]},
                {"segmentation": {"size": [60, 80], "counts": [4000, 800]}},
                {"segmentation": {"size": [60, 80], "counts": "Pm3Pi0"}},
                {"bbox": [1, 1, 5, 5]},
                {"file_name": "p.png", "segments_info": [{"id": 5, "category_id": 1}]},
            )
        ],
    },
    "labelme": {
        "imagePath": "a.jpg",
        "imageWidth": 80,
        "imageHeight": 60,
        "shapes": [
            {"label": "sky", "shape_type": kind, "points": [[1, 2], [30, 4], [5, 40]]}
            for kind in ("polygon", "rectangle", "circle", "linestrip", "point")
        ],
    },
    "label studio": [
        {
            "data": {"image": "/data/local-files/?d=a.jpg"},
            "annotations": [
                {
                    "result": [
                        {"id": str(number), "value": {**value, "labels": ["sky"]}, **FRAME}
                        for number, value in enumerate(
                            [
                                {"points": [[1, 2], [30, 4], [5, 40]]},
                                {"x": 1, "y": 1, "width": 5, "height": 5, "rotation": 5},
                                {"x": 1, "y": 1, "radiusX": 5, "radiusY": 5},
                                {"rle": [0, 0, 75, 0, 57, 27, 255, 244, 175, 255, 240]},
                            ]
                        )
                    ]
                }
            ],
        }
    ],
}


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(min(len(data), chance.choice([60, 300, len(data)])) or 1)
        data[at : at + chance.choice([1, 1, 1, 4, 500])] = chance.randbytes(
            chance.choice([0, 1, 1])
        )
    return bytes(data)


def with_an_odd_value(node, chance):
    if not (isinstance(node, dict | list) and node) or chance.random() < 0.08:
        return chance.choice(ODD_VALUES)
    node = node.copy()
    key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if chance.random() < 0.05:
        del node[key]
    else:
        node[key] = with_an_odd_value(node[key], chance)
    return node


def is_read(folder):
    """Read all that there is, as an import does. Say whether a mask came of it."""
    shares = None
    with suppress(InputError):
        for dataset in find_datasets(folder):
            for entry in dataset.entries:
                if mask := entry.read_mask(entry.read_photo()):
                    shares = mask.shares()
                    assert all(name and 0 <= share <= 1.001 for name, share in shares.items())
    return shares is not None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", DOCUMENTS)
def test_fuzzed_annotations(files, kind):
    files.photo("a.jpg")
    files.mask("annotations/p.png", 15, (5, 0, 0))
    path, chance = files.text("x.json", DOCUMENTS[kind]), random.Random(0)
    assert is_read(files.root)
    for _ in range(ROUNDS):
        path.write_text(json.dumps(with_an_odd_value(DOCUMENTS[kind], chance)))
        is_read(files.root)
        path.write_bytes(damaged(json.dumps(DOCUMENTS[kind]).encode(), chance))
        is_read(files.root)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".bmp", ".gif", ".npy", ".mat"])
def test_fuzzed_masks(files, suffix):
    files.photo("images/a.jpg")
    files.text("classes.csv", "0,other\n255,sky")
    path, chance = files.path(f"masks/a{suffix}"), random.Random(0)
    writers = {".npy": np.save, ".mat": lambda path, values: savemat(path, {"m": values})}
    writers.get(suffix, lambda path, values: Image.fromarray(values).save(path))(path, files.top())
    whole = path.read_bytes()
    assert is_read(files.root)
    for _ in range(ROUNDS):
        path.write_bytes(damaged(whole, chance))
        is_read(files.root)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".bmp", ".gif", ".avif"])
def test_fuzzed_photos(files, suffix):
    exif = Image.Exif()
    exif[274] = 6
    files.mask(f"a{suffix}", 15, (9, 99, 199), exif=exif)
    whole, chance = (files.root / f"a{suffix}").read_bytes(), random.Random(0)
    for _ in range(ROUNDS):
        with suppress(InputError):
            pixels = decode_photo(damaged(whole, chance), "a").pixels
            assert (pixels.dtype, pixels.shape[2]) == (np.uint8, 3)


def test_fuzzed_legends(files):
    pieces = [*',;\t:|="\n\n\n #-+.', "->", "0", "255", "1e5", "sky", "value", "class", "r", "to"]
    pieces += ["may contain", "#00ff00", "0,0,0", "::", "\r", "é", "white", "[", "{", "\u0663"]
    chance = random.Random(0)
    for _ in range(5 * ROUNDS):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 14)))
        with suppress(InputError):
            assert all(read_classes(files.text("classes.csv", text)).names)


def test_fuzzed_archives(tmp_path):
    path, chance = tmp_path / "x.zip", random.Random(0)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/b.txt", "text " * 50)
    whole = path.read_bytes()
    for number in range(ROUNDS):
        path.write_bytes(damaged(whole, chance))
        with suppress(InputError):
            unpack(path, tmp_path / "out" / str(number))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "x.zip"]


CAPPED = """
import resource, sys
from pathlib import Path
from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.archives import unpack
from eigenregions.engine.formats.planning import find_datasets

held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 200 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        if path.suffix == ".zip":
            unpack(path, path.with_suffix(""))
        (dataset,) = find_datasets(path)
        print(*dataset.skipped, end="")
        for entry in dataset.entries:
            entry.read_mask(entry.read_photo())
        print()
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped as Linux does it")
def test_limits_hold_under_a_cap_on_memory_and_time(files):
    files.photo(*(f"{number}/a.jpg" for number in "234567"), "1/a.bmp")
    header = bytearray((files.root / "1/a.bmp").read_bytes())
    header[18:26] = struct.pack("<ii", 60_000, 60_000)
    files.path("1/a.bmp").write_bytes(header)
    os.truncate(files.text("2/big.json", "{"), 600_000_000)
    files.text("3/deep.json", '{"images": ' + "[" * 200_000)
    files.text("4/a.json", DOCUMENTS["labelme"] | {"imageWidth": 80_000, "imageHeight": 60_000})
    zigzag = {"image_id": 1, "category_id": 1, "segmentation": [[0, 0, 800, 800] * 50_000]}
    files.text("5/x.json", DOCUMENTS["coco"] | {"annotations": [zigzag]})
    files.mask("6/a_mask.png")
    os.truncate(files.text("6/classes.csv", "0,other"), 3_000_000)
    files.text("7/classes.csv", "0,other")
    with files.path("7/a.npy").open("wb") as file:
        huge = {"descr": "|u1", "fortran_order": False, "shape": (60_000, 80_000)}
        np.lib.format.write_array_header_1_0(file, huge)
    with zipfile.ZipFile(files.path("8.zip"), "w") as archive:
        archive.writestr("zeros", "0")
        archive.filelist[0].file_size = 10**9
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, files.root],
        capture_output=True,
        text=True,
        cwd=ROOT,
    )
    causes = ["megapixels", "500 MB", "nested too deeply", "megapixels", "an outline", "2 MB"]
    causes += ["megapixels", "unpacks to over 500 MB"]
    assert done.returncode == 0, done.stderr
    for cause, line in zip(causes, done.stdout.splitlines(), strict=True):
        assert cause in line
