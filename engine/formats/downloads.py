"""Public data sets: their terms and credit, and fetching them with a check of their content."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..runtime.progress import Progress, silent

MAX_DOWNLOAD_BYTES = 2_000_000_000


@dataclass(frozen=True)
class PublicSet:
    """A data set that can be downloaded.

    Attributes
    ----------
    files, digest
        Patterns of the photos and masks, and their `content_digest`. No digest of the archive
        itself is published.
    """

    title: str
    summary: str
    credit: str
    terms: str
    url: str
    files: tuple[str, ...]
    digest: str


PUBLIC_SETS = {
    "stanford": PublicSet(
        "Stanford Background",
        "715 outdoor scenes with sky, vegetation, road, water, building and mountain.",
        "S. Gould, R. Fulton and D. Koller, Decomposing a Scene into Geometric and Semantically "
        "Consistent Regions, ICCV 2009.",
        "A research data set whose authors ask to be cited. Some photos come from MSRC, which is "
        "for non-commercial use.",
        "http://dags.stanford.edu/data/iccv09Data.tar.gz",
        ("images/*.jpg", "labels/*.regions.txt"),
        "a3c3cce9b5d1ddcf0fe279d53e8f3c454ba8f9feb6c8032579dc6ac89ea392d6",
    ),
    "clothing": PublicSet(
        "Clothing Co-Parsing",
        "Street fashion photos, 1,004 of them with masks of skin, hair and garments.",
        "W. Yang, P. Luo and L. Lin, Clothing Co-Parsing by Joint Image Segmentation and "
        "Labeling, CVPR 2014.",
        "A research data set, in a repository under the Apache 2.0 licence.",
        "https://github.com/bearpaw/clothing-co-parsing/archive/"
        "fe34fb77721a9973fbae92c05f7f12b664d10110.zip",
        ("photos/*.jpg", "annotations/pixel-level/*.mat"),
        "47b6fdf905ef7d1878fa4beacac5584381a65dd1a4d6b30d81d311c2581367e4",
    ),
}


def public_set(name: str) -> PublicSet:
    """Return the public data set called `name`."""
    if name.lower() not in PUBLIC_SETS:
        raise InputError(
            f"No public data set is called '{name}'. Choose {' or '.join(PUBLIC_SETS)}."
        )
    return PUBLIC_SETS[name.lower()]


def content_digest(root: Path, patterns: tuple[str, ...]) -> str:
    """Compute ``ls PATTERNS | LC_ALL=C sort | xargs sha256sum | sha256sum`` in `root`."""
    names = [path.relative_to(root).as_posix() for each in patterns for path in root.glob(each)]
    listing = hashlib.sha256()
    for name in sorted(names, key=os.fsencode):
        with (root / name).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        listing.update(os.fsencode(f"{digest}  {name}\n"))
    return listing.hexdigest()


def fetch(public: PublicSet, folder: Path, progress: Progress = silent) -> Path:
    """Download and unpack `public` in the empty `folder`, check it, and return its root."""
    import pooch

    from .archives import unpack

    def download(url: str, target: str, registry: object) -> None:
        with Path(target).open("wb") as file:
            bar = _Bar(file, progress)
            pooch.HTTPDownloader(bar, chunk_size=2**18, timeout=30)(url, file, registry)

    pooch.get_logger().setLevel("ERROR")
    name = "archive.zip" if public.url.partition("?")[0].endswith(".zip") else "archive.tar.gz"
    try:
        archive = Path(pooch.retrieve(public.url, None, name, folder, downloader=download))
    except OSError as error:  # the errors of requests are among them
        raise InputError(
            f"{public.url} could not be downloaded ({error}). "
            "If you can get it another way, `eigenregions import` reads the archive or its folder."
        ) from error
    unpacked = folder / "unpacked"
    unpack(archive, unpacked)
    archive.unlink()
    top = public.files[0].partition("/")[0]
    roots = [root for root in (unpacked, *sorted(unpacked.iterdir())) if (root / top).is_dir()]
    if not roots or content_digest(roots[0], public.files) != public.digest:
        raise InputError(
            f"{public.url} does not hold the published {public.title}: the content check failed, "
            "and nothing was imported."
        )
    return roots[0]


@dataclass
class _Bar:
    """A progress bar as pooch wants it. It measures the file: pooch takes every chunk for full."""

    file: BinaryIO
    progress: Progress
    total: int = 0

    def update(self, size: int) -> None:
        done = self.file.tell()
        if max(self.total, done) > MAX_DOWNLOAD_BYTES:
            raise InputError(f"The download is over the limit of {MAX_DOWNLOAD_BYTES // 10**6} MB.")
        self.progress("Downloading (kB)", done // 1000, max(self.total, done) // 1000)

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass
