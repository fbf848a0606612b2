"""A workspace that is hard to draw: 12 classes and 8 segmenters, many with long names."""

import numpy as np
from PIL import Image

from eigenregions.db.workspace import Workspace
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from tests.engine.workflows.explore.studied import finish

CLASSES = [
    "sky", "vegetation", "building", "mountain", "road", "water", "traffic sign or signal",
    "person on a bicycle", "railway track ballast", "pavement", "construction equipment", "fence",
]  # fmt: skip
SEGMENTERS = [
    "kmeans", "kmeans:k=4", "kmeans:k=6", "grid", "grid:columns=3,rows=2", "felzenszwalb",
    "felzenszwalb:k=1200,min_size=5,sigma=0.35", "felzenszwalb:k=1250,min_size=5,sigma=0.35",
]  # fmt: skip


def write_patchwork(folder, photos, classes, seed):
    """Write photos in which each of the first `classes` is a noisy patch near its usual place."""
    generator = np.random.default_rng(seed)
    colours = np.random.default_rng(0).integers(30, 226, (len(CLASSES), 3))
    places = np.array([(12 + 24 * (at // 4), 12 + 24 * (at % 4)) for at in range(classes)])
    pixels = np.moveaxis(np.indices((72, 96)), 0, -1)
    for kind in ("images", "masks"):
        (folder / kind).mkdir(parents=True)
    for number in range(photos):
        centres = places + generator.normal(0, 9, places.shape)
        mask = np.linalg.norm(pixels[:, :, None] - centres, axis=-1).argmin(axis=-1)
        photo = (colours + generator.normal(0, 30, colours.shape))[mask]
        photo = (photo + generator.normal(0, 6, photo.shape)).clip(0, 255)
        Image.fromarray(photo.astype(np.uint8)).save(folder / "images" / f"{number}.png")
        Image.fromarray(mask.astype(np.uint8)).save(folder / "masks" / f"{number}.png")
    legend = "".join(f"{value},{name}\n" for value, name in enumerate(CLASSES[:classes]))
    (folder / "classes.csv").write_text(f"value,class\n{legend}")
    return folder


def study_crowded(folder):
    """Run 1 has everything; run 2 has two classes, and matches regions by any pixel."""
    workspace = Workspace(folder)
    sources = folder.with_name(f"{folder.name}-photos")
    town = write_patchwork(sources / "town centre in winter", 20, 12, seed=1)
    import_paths(workspace, [town, write_patchwork(sources / "hills", 10, 4, seed=2)])
    settings = Settings.checked(classes=CLASSES, segmenters=SEGMENTERS, folds=2)
    execute_run(workspace, queue_run(workspace, settings), jobs=1)
    finish(workspace, classes=CLASSES[:2], segmenters=SEGMENTERS, folds=2, matching="any")
    return workspace
