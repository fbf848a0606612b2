"""The full ADE20K: beside each photo, a picture of its segments and a JSON file of its objects."""

from functools import partial
from pathlib import Path
from posixpath import splitext

from ...errors import InputError
from ...masks.legend import UNKNOWN_NAME, Names
from ...masks.mask import Mask
from ..dataset import Annotation, Found, blaming, label
from ..detect.folder import Folder
from ..documents import read_json
from ..legends.class_files import Classes
from ..placing import Canvas
from ..rasters.files import Raster, colours_of, raster_size, read_raster
from ..rasters.meanings import by_legend


def find(folder: Folder) -> Found | None:
    """Find the photos that have both files. Pictures of parts and instances are passed over."""
    if not folder.documents("ade20k"):
        return None
    pictures = set(folder.pictures)
    found = Found("ADE20K", not_photos={file for file in pictures if file.endswith(".png")})
    legend = Classes({0: (UNKNOWN_NAME,)})
    for file in folder.truth(folder.documents("ade20k")):
        base = splitext(file)[0]
        with found.reading(folder.path, file):
            if not {f"{base}.jpg", f"{base}_seg.png"} <= pictures:
                raise InputError(f"{folder.path / file}: its photo or its _seg.png is not there")
            legend.values.update(_objects(folder.path / file))
            path = folder.path / f"{base}_seg.png"
            draw, size = partial(_draw, path, legend), partial(raster_size, path)
            found.annotations[f"{base}.jpg"] = Annotation(str(path), draw, size)
            found.used.add(f"{base}_seg.png")
    found.decide("legend", "each photo's JSON file", "the format says so")
    found.classes = legend.names
    return found if found.annotations else None


def _objects(path: Path) -> dict[int, Names]:
    """Name the classes by their first synonyms. Parts are in other pictures, so are left out."""
    with blaming(path):
        return {
            int(each["name_ndx"]): (label(each["name"].partition(",")[0]),)
            for each in read_json(path)["annotation"]["object"]
            if not each.get("parts", {}).get("part_level")
        }


def _draw(path: Path, legend: Classes, canvas: Canvas) -> Mask:
    colours = colours_of(read_raster(path).on(canvas))
    return by_legend(Raster((colours >> 16) // 10 * 256 + (colours >> 8 & 255)), legend, str(path))
