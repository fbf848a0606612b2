"""Small annotation files about 80x60 photos, as the tools write them."""

import numpy as np
from PIL import Image

SKY = {"sky": 0.25}
BINARY = "value,class\n0,other\n255,sky\n"
TOP = [0, 0, 80, 0, 80, 15, 0, 15]
LEFT = [0, 0, 40, 0, 40, 60, 0, 60]
SKY_POLYGON = {"points": [[0, 0], [100, 0], [100, 25], [0, 25]], "polygonlabels": ["Sky"]}


def coco(*annotations, names=("a.jpg",)):
    return {
        "images": [
            {"id": n, "file_name": f, "width": 80, "height": 60} for n, f in enumerate(names)
        ],
        "categories": [{"id": 1, "name": "Sky"}, {"id": 7, "name": "tree"}],
        "annotations": [{"image_id": 0, "category_id": 1, **each} for each in annotations],
    }


def labelme(*shapes, photo="a.jpg", **fields):
    listed = [{"label": name, "shape_type": kind, "points": xy} for name, kind, xy in shapes]
    return {"shapes": listed, "imagePath": photo, "imageWidth": 80, "imageHeight": 60, **fields}


def task(*values, image="/data/upload/2/68e4cac7-a.jpg"):
    frame = {"original_width": 80, "original_height": 60}
    results = [{"id": str(n), "value": value, **frame} for n, value in enumerate(values)]
    return {"data": {"image": image}, "annotations": [{"result": results}]}


def cvat(shapes, name="a.jpg", labels=("sky",), more=""):
    declared = "".join(f"<label><name>{label}</name></label>" for label in labels)
    return (
        f'<?xml version="1.0" encoding="utf-8"?><annotations><version>1.1</version><meta><task>'
        f"<labels>{declared}</labels></task></meta>"
        f'<image id="0" name="{name}" width="80" height="60">{shapes}</image>{more}</annotations>'
    )


def sky_in(kind, photo="a.jpg", rows=15):
    """A document of this `kind`, and its suffix, in which the top `rows` of `photo` are sky."""
    percent = [[0, 0], [100, 0], [100, rows / 0.6], [0, rows / 0.6]]
    document = coco({"segmentation": [[0, 0, 80, 0, 80, rows, 0, rows]]}, names=[photo])
    return {
        "coco": (document | {"categories": [{"id": 1, "name": "sky"}]}, ".json"),
        "labelme": (labelme(("sky", "rectangle", [[0, 0], [79, rows - 1]]), photo=photo), ".json"),
        "label studio": ([task(SKY_POLYGON | {"points": percent}, image=photo)], ".json"),
        "cvat": (
            cvat(f'<polygon label="sky" points="0,0;80,0;80,{rows};0,{rows}"/>', photo),
            ".xml",
        ),
    }[kind]


def paletted(values, colours):
    image = Image.fromarray(np.asarray(values, np.uint8))
    image.putpalette([level for colour in colours for level in colour])
    return image
