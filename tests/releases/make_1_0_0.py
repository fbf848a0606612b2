"""How the files in ``v1_0_0/`` were made. They are never made again by a later release.

In a checkout of d1baf41: ``PYTHONPATH=. python make_1_0_0.py OUT``.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

import numpy as np
from db.saved_views import save_view
from engine.classify.detectors.builtin import detect
from engine.classify.maps.files import builtin_model
from engine.correct.auto.content import content_of
from engine.correct.auto.cues import measure, peak_image
from engine.features.cells import describe
from engine.photos.casts import bluish_gains, cast
from engine.workflows.labelling import Labeller
from PIL import Image
from typer.main import get_command

from db.workspace import Workspace
from engine.commands.main import app
from engine.features.light import light_features
from engine.features.sky import sky_features
from engine.masks.edits import Edit
from engine.photos.read import working_image
from engine.scenes.scene import scene, write_scenes


def options_of(command, name=""):
    found = {name: [flag for p in command.params for flag in (*p.opts, *p.secondary_opts)]}
    for word, subcommand in getattr(command, "commands", {}).items():
        found |= options_of(subcommand, f"{name} {word}".strip())
    return found


def reference_values(pixels):
    working = working_image(pixels)
    cues = measure(working, peak_image(pixels), content_of(pixels))
    return {
        "cell_features": describe(pixels).features[:, ::9, ::9],
        "light_features": light_features(working),
        "sky_features": sky_features(working),
        "cues": np.concatenate([np.ravel(part)[::7] for part in astuple(cues)], dtype=np.float32),
        "probabilities": builtin_model().predict(pixels).cells,
        "detections": astuple(detect(working)),
    }


out, scratch = Path(sys.argv[1]), Path(tempfile.mkdtemp(prefix="release-"))
workspace = Workspace(scratch / "workspace")
cli = Path("cli.py").resolve()


def run(*arguments):
    command = [sys.executable, cli, "--workspace=workspace", *map(str, arguments)]
    return subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.PIPE).stdout


write_scenes(scratch / "scenes", 30)
shutil.copytree(scratch / "scenes/masks", scratch / "shifted")
for path in (scratch / "shifted").iterdir():
    Image.fromarray(np.roll(Image.open(path), 12, axis=0)).save(path)
run("import", "scenes", "--tag=generated")
run("import", "shifted", "--as-segmenter=shifted", "--classes=scenes/classes.csv")
top = np.indices((240, 320))[0] < 60
Labeller(workspace, "first").apply(1, [Edit([(("cloud",), top)], {"cloud": True})])
run("run", "--segmenter=kmeans", "--segmenter=grid", "--segmenter=shifted", "--folds=3")
run("tune", "--segmenter=kmeans", "--class=sky", "--trials=4")
run("pick", "--class=sky", "--photos=10")
run("train", "--class=sky")
run("assess", "--photos=6")
with workspace.write() as cursor:
    save_view(cursor, "Sky", "The first run", "distances", "run=1&class=sky", [1])
    save_view(cursor, "Shifted", "", "predictions", "run=1&class=sky", [1])
run("backup", out / "backup.zip")
(out / "manifest.json").write_bytes(run("export", "manifest"))

photo = cast(scene(1, seed=1)[0], bluish_gains(1.3))
Image.fromarray(photo).save(scratch / "photo.png")
run("correct", "photo.png", "--out=corrected")
(trained,) = json.loads(run("classify", "photo.png", "--format=json"))
np.savez_compressed(
    out / "reference.npz",
    photo=photo,
    corrected=np.asarray(Image.open(scratch / "corrected/photo.png"))[::8, ::8],
    trained_sky=trained["sky"],
    **reference_values(photo),
)
(out / "commands.json").write_text(json.dumps(options_of(get_command(app)), indent=1) + "\n")
for path in workspace.folder.glob("cache.sqlite*"):
    path.unlink()
shutil.make_archive(str(out / "workspace"), "xztar", workspace.folder)
