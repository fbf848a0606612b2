"""Pretrained weights: pinned, checked, and downloaded once or read from the user's folder."""

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from .progress import Progress, silent
from .spare_folder import spare_folder

WEIGHTS_VARIABLE = "EIGENREGIONS_WEIGHTS"
"""Names the weights' folder, or their file. While it is set, nothing is downloaded."""


class WeightsUnavailableError(InputError):
    """Pretrained weights cannot be had. The message says why, and how to get them."""


@dataclass(frozen=True)
class PinnedWeights:
    """One file of one revision of a Hugging Face repository, with its SHA-256 and size in MB."""

    repository: str
    revision: str
    filename: str
    sha256: str
    megabytes: int

    def read(self, progress: Progress = silent) -> bytes:
        """Return the file's checked content.

        It comes from the folder ``$EIGENREGIONS_WEIGHTS`` if that is set, and else from Hugging
        Face's cache, into which it is downloaded the first time. The hub's client locks the
        download and renames it once whole, so it may be cut off or started twice.

        Parameters
        ----------
        progress
            Told of a download, in megabytes.

        Raises
        ------
        WeightsUnavailableError
            If the file cannot be had, or is not the pinned one.
        """
        if path := self._named_file():
            return self._checked(path)
        path = self._download(progress)
        try:
            return self._checked(path)
        except WeightsUnavailableError:  # a damaged copy in the cache
            return self._checked(self._download(progress, again=True))

    def is_here(self) -> bool:
        """Tell whether `read` would find a file without a download."""
        if path := self._named_file():
            return path.is_file()
        return self._is_in(self._cache())

    def _is_in(self, cache: Path) -> bool:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.repository, self.filename, cache, self.revision)
        return isinstance(found, str)

    def _cache(self) -> Path:
        """Return Hugging Face's cache, unless that lacks the file and cannot be written."""
        from huggingface_hub import constants

        usual = Path(constants.HF_HUB_CACHE)
        has_home = not constants.HF_HUB_CACHE.startswith("~")
        nearest = next(filter(os.path.exists, (usual, *usual.parents)), usual)
        if has_home and os.access(nearest, os.W_OK):
            return usual
        if os.access(usual, os.R_OK) and self._is_in(usual):
            return usual
        spare = spare_folder()
        os.environ.setdefault("HF_XET_CACHE", str(spare / "xet"))  # the client's logs and chunks
        return spare / "hub"

    def _named_file(self) -> Path | None:
        if not (named := os.environ.get(WEIGHTS_VARIABLE)):
            return None
        path = Path(named).expanduser()
        return path if path.is_file() else path / self.filename

    def _download(self, progress: Progress, *, again: bool = False) -> Path:
        from httpx2 import HTTPError
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        bar = _progress_bar(progress, f"Downloading {self.repository}, MB", self.megabytes)
        try:
            if again or not self.is_here():
                # With no network this fails at once, where the download would retry for 23 s.
                url = hf_hub_url(self.repository, self.filename, revision=self.revision)
                get_hf_file_metadata(url, token=False)
            return Path(
                hf_hub_download(
                    self.repository,
                    self.filename,
                    revision=self.revision,
                    cache_dir=self._cache(),
                    force_download=again,
                    token=False,
                    tqdm_class=bar,
                )
            )
        except (OSError, HTTPError, RuntimeError, ValueError) as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
            raise self._unavailable(f"the download failed ({cause})") from error

    def _checked(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                data = file.read((self.megabytes + 1) * 10**6)
        except OSError as error:
            raise self._unavailable(f"{path} cannot be read ({error.strerror})") from error
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise self._unavailable(f"{path} is damaged, or is another model's (wrong SHA-256)")
        return data

    def _unavailable(self, cause: str) -> WeightsUnavailableError:
        url = f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.filename}"
        return WeightsUnavailableError(
            f"The weights of {self.repository} ({self.megabytes} MB) are needed, but {cause}. "
            f"Save {url} in a folder, and set {WEIGHTS_VARIABLE} to that folder; or try again "
            "online, with that variable unset."
        )


def _progress_bar(progress: Progress, stage: str, megabytes: int) -> Any:
    """Return a tqdm class that reports to `progress`, and prints nothing."""
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0
        reported = 0  # shared, as the client may keep two bars for one file

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float = 1) -> None:
            super().update(n)
            Bar.reported = max(Bar.reported, min(round(self.n / 1e6), megabytes))
            progress(stage, Bar.reported, megabytes)

    return Bar
