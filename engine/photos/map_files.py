"""Writing maps into a user's folders, where a mask or a photo may have the same name."""

import zlib
from pathlib import Path

from engine.errors import InputError

_HEADER_BYTES = 33  # a PNG's signature and its first chunk
_TEXT = b"tEXtSoftware\0Eigenregions"
_OUR_CHUNK = (len(_TEXT) - 4).to_bytes(4) + _TEXT + zlib.crc32(_TEXT).to_bytes(4)


def save_map(path: Path, png: bytes) -> None:
    """Write `png`, marked as ours. It replaces an earlier map of ours, and no other file."""
    try:
        if path.exists():
            with path.open("rb") as file:
                if not file.read(_HEADER_BYTES + len(_OUR_CHUNK)).endswith(_OUR_CHUNK):
                    raise InputError(f"{path} is not a map of ours: move it, or write elsewhere.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(png[:_HEADER_BYTES] + _OUR_CHUNK + png[_HEADER_BYTES:])
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
