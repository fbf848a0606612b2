"""The one guard for files that a command writes where the user asked."""

import hashlib
import io
import os
import secrets
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, cast

from .errors import InputError

_PART_NAME = ".eigenregions-{}.part"


class Outputs:
    """Writes a command's files whole or not at all, and decides which files they may replace.

    An input is never replaced. An earlier output is. Any other file is replaced only with
    `overwrite`. Files are compared by device and inode, so links and letter case do not matter.

    Parameters
    ----------
    overwrite
        The command's ``--overwrite``.
    inputs
        Files and folders that the command reads. Inside such a folder, at any depth, only
        earlier outputs are replaced.
    recognise
        Says whether a file is an earlier output, for formats that can carry a mark.
    record
        For other formats, a file in which the SHA-256 of each output is kept. An output that has
        been edited since is the user's file.
    keep_earlier
        Whether earlier outputs need `overwrite` too.
    durable
        Whether to wait until each file is on the disk, which is slow for many small ones.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Outputs().write(Path(folder, "scores.csv"), b"photo,sky").name
    'scores.csv'
    """

    def __init__(
        self,
        *,
        overwrite: bool = False,
        inputs: Iterable[Path] = (),
        recognise: Callable[[Path], bool] | None = None,
        record: Path | None = None,
        keep_earlier: bool = False,
        durable: bool = True,
    ) -> None:
        self._overwrite = overwrite
        self._inputs = {_identity(path) for path in inputs} - {None}
        self._recognise = recognise
        self._record = record
        self._recorded = set(record.read_bytes().split()) if record and record.is_file() else set()
        self._keep_earlier = keep_earlier
        self._durable = durable

    def check_inputs(self, *paths: Path) -> None:
        """Raise `InputError` if writing one of `paths` would replace an input."""
        for path in filter(os.path.lexists, paths):
            real = Path(os.path.realpath(path))
            folders = {*real.parents, *Path(os.path.abspath(path)).parents}  # noqa: PTH100
            is_inside = any(_identity(folder) in self._inputs for folder in folders)
            if _identity(path) in self._inputs or (is_inside and not self._is_earlier(path)):
                raise InputError(
                    f"{path}: one of the inputs, which are never replaced; write elsewhere."
                )

    def check(self, *paths: Path) -> None:
        """Raise `InputError` unless all `paths` may be written. Call it before the work starts."""
        self.check_inputs(*paths)
        existing = list(filter(os.path.lexists, paths))
        for path in existing:
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: it exists already and is not a file; write elsewhere.")
        if self._overwrite:
            return
        if kept := [path for path in existing if self._keep_earlier or not self._is_earlier(path)]:
            more = f" and {len(kept) - 1:,} more" if len(kept) > 1 else ""
            advice = "use --overwrite, or write elsewhere"
            raise InputError(f"{kept[0]}{more}: a file of that name exists already; {advice}.")

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        """Yield a seekable file that becomes `path` if the block succeeds. Do not close it.

        On Linux it has no name until then, so a kill leaves nothing. Elsewhere it is a hidden
        file, which the next command that writes to the folder removes.
        """
        self.check(path)
        part = path.with_name(_PART_NAME.format(secrets.token_hex(8)))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_parts(path.parent)
            with _create(part) as file:
                yield file
                file.flush()
                if self._durable:
                    os.fsync(file.fileno())
                self.check(path)
                self._remember(file)
                if not part.exists() and _link_unnamed(file, part, path):
                    return
            part.replace(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from error
        finally:
            with suppress(OSError):
                part.unlink()

    def write(self, path: Path, data: bytes, *, like: Path | None = None) -> Path:
        """Write `data` to `path`, with the permissions of the file `like`, and return `path`."""
        with self.open(path) as file:
            if like:
                copy_mode(like, file)
            file.write(data)
        return path

    def _is_earlier(self, path: Path) -> bool:
        with suppress(OSError):
            if path.is_file() and self._recognise and self._recognise(path):
                return True
            if path.is_file() and self._recorded:
                with path.open("rb") as file:
                    return _digest(file) in self._recorded
        return False

    def _remember(self, file: BinaryIO) -> None:
        if self._record and (digest := _digest(file)) not in self._recorded:
            self._recorded.add(digest)
            with suppress(OSError), self._record.open("ab") as record:  # a read-only workspace
                record.write(digest + b"\n")


def copy_mode(source: Path, file: BinaryIO) -> None:
    """Give an open file the permissions of `source`, where the file system has any."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.fchmod(file.fileno(), stat.S_IMODE(source.stat().st_mode) & 0o777)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _digest(file: BinaryIO) -> bytes:
    file.seek(0)
    return hashlib.file_digest(cast(io.BufferedRandom, file), "sha256").hexdigest().encode()


def _create(part: Path) -> BinaryIO:
    """Open a file with no name beside `part` if the file system can, else `part`, locked."""
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(part.parent, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    file = part.open("x+b")
    with suppress(OSError):
        _lock(file)
    return file


def _link_unnamed(file: BinaryIO, part: Path, path: Path) -> bool:
    """Name the file `path` and return True; or, since a link cannot replace, name it `part`."""
    is_new = not os.path.lexists(path)
    descriptors = os.open("/proc/self/fd", os.O_RDONLY)
    try:
        os.link(str(file.fileno()), path if is_new else part, src_dir_fd=descriptors)
    finally:
        os.close(descriptors)
    return is_new


def _lock(file: BinaryIO) -> None:
    """Lock a file, or raise `OSError`. Windows needs no lock: it cannot delete an open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@cache  # once for each folder
def _remove_abandoned_parts(folder: Path) -> None:
    for part in folder.glob(_PART_NAME.format("*")):
        with suppress(OSError):
            with part.open("rb") as file:
                _lock(file)
            part.unlink()
