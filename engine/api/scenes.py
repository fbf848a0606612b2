"""Generated scenes with exact masks, to try the library without data."""

from functools import partial
from pathlib import Path

from ..arrays import Bools, Pixels
from ..errors import InputError
from ..masks.legend import DEFAULT_CLASSES, YES
from ..photos.batch import is_empty
from ..runtime.workers import threads
from ..scenes import scene
from .arguments import PathLike, as_integer, as_path

_MOST_SCENES = 100_000


def make_scenes(count: int, *, seed: int = 0) -> tuple[list[Pixels], dict[str, list[Bools]]]:
    """Generate scenes of countryside, shores, streets and rooms, with exact masks.

    Parameters
    ----------
    count : int
        How many.
    seed : int
        The same seed gives the same scenes.

    Returns
    -------
    images : list of ndarray of uint8, shape (240, 320, 3)
    masks : dict of str to list of ndarray of bool, shape (240, 320)
        For sky, vegetation and skin, a mask for each image. It is empty where the class is absent.

    Examples
    --------
    >>> images, masks = er.make_scenes(2)
    >>> images[0].shape, masks["sky"][0].dtype.name
    ((240, 320, 3), 'bool')
    """
    count, seed = as_integer(count, "count", most=_MOST_SCENES), as_integer(seed, "seed", 0)
    images: list[Pixels] = []
    masks: dict[str, list[Bools]] = {name: [] for name in DEFAULT_CLASSES}
    with threads() as workers:
        for pixels, mask in workers.map(partial(scene.scene, seed=seed), range(count)):
            images.append(pixels)
            for name, of_class in masks.items():
                of_class.append(mask.truth(name) == YES)
    return images, masks


def write_scenes(folder: PathLike, count: int, *, seed: int = 0) -> Path:
    """Write the scenes of `make_scenes` as a data set that `Workspace.import_photos` reads.

    Parameters
    ----------
    folder : path
        A new or empty folder. It gets ``images/``, ``masks/`` and ``classes.csv``.
    count, seed : int
        As in `make_scenes`.

    Returns
    -------
    folder : Path

    Examples
    --------
    >>> sorted(path.name for path in er.write_scenes("two-scenes", 2).iterdir())
    ['classes.csv', 'images', 'masks']
    """
    path = as_path(folder, "folder")
    count, seed = as_integer(count, "count", most=_MOST_SCENES), as_integer(seed, "seed", 0)
    if path.exists() and (not path.is_dir() or not is_empty(path)):
        raise InputError(f"{path} is not an empty folder. Name a new one.")
    try:
        return scene.write_scenes(path, count, seed)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error
