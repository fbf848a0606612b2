"""Generated scenes in two splits, with a mask upside down and a mirrored crop across the split."""

import cv2
import numpy as np
from PIL import Image

from eigenregions.db.workspace import Workspace
from eigenregions.engine.scenes.scene import scene, start_dataset
from eigenregions.engine.workflows.audit.auditing import run_audit
from eigenregions.engine.workflows.data.importing import import_paths
from tests.pretrained import need_dinov2

FLIPPED, ORIGINAL, MIRRORED = "p03", "p05", "p29"


def write_planted(folder, count=30):
    start_dataset(folder)
    grain = cv2.resize(np.random.default_rng(0).normal(0, 25, (40, 53)), (320, 240))
    for number in range(count):
        name, split = f"p{number:02}", "train" if number < 20 else "val"
        pixels, mask = scene(5 if name == MIRRORED else number)
        values = mask.values[::-1] if name == FLIPPED else mask.values
        if name in (ORIGINAL, MIRRORED):
            pixels = (pixels + grain[..., None]).clip(0, 255).astype(np.uint8)
        if name == MIRRORED:
            pixels, values = pixels[10:, :30:-1], values[10:, :30:-1]
        for part, picture in ("images", pixels), ("masks", values.astype(np.uint8)):
            (folder / part / split).mkdir(exist_ok=True)
            Image.fromarray(picture).save(folder / part / split / f"{name}.png", compress_level=1)
    return folder


def audited_workspace(folder):
    need_dinov2()
    workspace = Workspace(folder / "workspace")
    import_paths(workspace, [write_planted(folder / "planted")])
    run_audit(workspace)
    return workspace
