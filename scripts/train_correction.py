"""Rebuild the parameters of the `auto` correction: ``python -m scripts.train_correction``.

Run it again whenever the built-in classifier or detectors change.
"""

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.correction_data import TRAINED_ON, lit_scenes, photos, without_square
from eigenregions.engine.correct.auto.advise import KIND, NETWORKS, PARAMETERS_PATH
from eigenregions.engine.correct.auto.content import CLASSES
from eigenregions.engine.correct.auto.network import Weights
from eigenregions.engine.models.model_file import ModelFile
from eigenregions.engine.photos.read import working_image
from scripts.correction.training import Source, draw_examples, train

SEED = 0
VIEWS = 12_000
EPOCHS = 24
_LONG_SIDE = 320


def training_sources() -> list[Source]:
    """Return the photos to learn from. Indoor ones are scarce, so they count more than once."""
    sources = []
    for name in TRAINED_ON:
        for pixels, classes in photos(name, held_out=False):
            height, width = pixels.shape[:2]
            scale = min(1, _LONG_SIDE / max(height, width))
            size_wh = round(width * scale), round(height * scale)
            planes = np.stack([cv2.resize(plane, size_wh) for plane in classes])
            source = Source(working_image(pixels, size_wh), planes)
            sources += [source] * (3 if name == "portraits" else 1)
    for scene in map(without_square, lit_scenes(held_out=False)):
        right = scene.pop("right")
        unmarked = np.zeros((len(CLASSES), *right.shape[:2]), np.float32)
        sources.append(Source(right, unmarked, list(scene.values())))
    return sources


def save_networks(networks: dict[str, Weights]) -> None:
    """Replace the built-in parameters. Through `Content` they depend on the models' features."""
    arrays = {f"{name}.{k}": v for name, weights in networks.items() for k, v in weights.items()}
    features = {name: {} for name in ("cues", "classic", "light", "sky")}
    PARAMETERS_PATH.write_bytes(ModelFile(KIND, features, arrays).encode())


def main() -> None:
    """Train, and write the parameters."""
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        examples = draw_examples(training_sources(), VIEWS, np.random.default_rng(SEED))
        networks = {
            name: train(examples, EPOCHS, np.random.default_rng(SEED), classes=classes)
            for name, classes in NETWORKS.items()
        }
    save_networks(networks)


if __name__ == "__main__":
    main()
