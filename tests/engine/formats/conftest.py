import json

import numpy as np
import pytest
from PIL import Image

from eigenregions.engine.formats.choices import AmbiguityError, Choices
from eigenregions.engine.formats.planning import find_datasets
from tests.engine.formats.documents import sky_in


class Files:
    """Writes a data set of 80x60 photos under `root`, and reads it back."""

    def __init__(self, root):
        self.root = root
        self._random = np.random.default_rng(0)

    def path(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def photo(self, *names, size_wh=(80, 60)):
        for name in names:
            self.picture(name, self._random.integers(0, 256, (*size_wh[::-1], 3), np.uint8))

    def picture(self, name, content, **options):
        image = content if isinstance(content, Image.Image) else Image.fromarray(content)
        image.save(self.path(name), **options)

    def mask(self, name, rows=15, inside=255, outside=0, **options):
        self.picture(name, self.top(rows, inside, outside), **options)

    def text(self, name, content):
        self.path(name).write_text(
            content if isinstance(content, str) else json.dumps(content), "utf-8"
        )
        return self.root / name

    @staticmethod
    def top(rows=15, inside=255, outside=0, dtype=np.uint8):
        """A mask whose top `rows` of 60 are `inside`."""
        values = np.empty((60, 80, *np.shape(inside)), dtype)
        values[:rows], values[rows:] = inside, outside
        return values

    def dataset(self, classes=None, **choices):
        (dataset,) = find_datasets(self.root, classes, Choices(**choices))
        return dataset

    def masks(self, classes=None, **choices):
        entries = self.dataset(classes, **choices).entries
        return {entry.relative: entry.read_mask(entry.read_photo()) for entry in entries}

    def shares(self, classes=None, **choices):
        return {
            photo: mask and {name: round(share, 3) for name, share in mask.shares().items()}
            for photo, mask in self.masks(classes, **choices).items()
        }

    def only(self, classes=None, **choices):
        (shares,) = self.shares(classes, **choices).values()
        return shares

    def answers(self, match):
        """Expect a question. Return the shares that each of its answers gives."""
        with pytest.raises(AmbiguityError, match=match) as asked:
            self.dataset()
        return [self.shares(**vars(choices)) for choices in asked.value.answers.values()]

    def sky(self, kind, name, photo="a.jpg", rows=15):
        document, suffix = sky_in(kind, photo, rows)
        return self.text(name + suffix, document)

    def turned_photo(self, name, orientation, size_wh=(80, 60)):
        exif = Image.Exif()
        exif[274] = orientation
        pixels = self._random.integers(0, 256, (*size_wh[::-1], 3), np.uint8)
        self.picture(name, pixels, exif=exif)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "set").mkdir()
    return Files(tmp_path / "set")
