"""Matrices, also inside structs and cells, and lists of names in MATLAB's files of versions 5 to 7.

SciPy's reader is not used because one damaged byte can crash the process inside it.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...photos.pictures import MAX_FILE_BYTES

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15  # types of element
_CELL, _STRUCT, _NUMERIC = 1, 2, range(6, 16)  # classes of matrix
_MAX_DEPTH = 8
_MAX_MATRICES = 1000
_NUMBERS = {
    1: "i1", 2: "u1", 3: "<i2", 4: "<u2", 5: "<i4", 6: "<u4", 7: "<f4", 9: "<f8", 12: "<i8",
    13: "<u8",
}  # fmt: skip

Element = tuple[int, memoryview]
"""A type, and the content."""


def label_matrices(data: bytes, wanted: str | None = None) -> dict[str, NDArray[Any]]:
    """Return the matrices that may be masks, by names such as ``groundTruth{2}.Segmentation``.

    Numbers and vectors are passed over. Where there are fields called ``Segmentation``, as in the
    Berkeley, CrackForest and SBD files, only those count.

    Parameters
    ----------
    data
        The file's content.
    wanted
        The name of a matrix, or of a cell or struct whose matrices are wanted.

    Raises
    ------
    ValueError
        If there is no such matrix.
    """
    every = (found for name, *rest in _variables(data) for found in _matrices(name, rest, 0))
    matrices = dict(islice(every, _MAX_MATRICES + 1))
    if len(matrices) > _MAX_MATRICES:
        raise ValueError(f"it is over the limit of {_MAX_MATRICES} matrices")
    if wanted:
        names = ", ".join(list(matrices)[:8])
        part = re.compile(rf"(^|\.){re.escape(wanted)}($|[.{{(])")
        if not (matrices := {name: m for name, m in matrices.items() if part.search(name)}):
            raise ValueError(f"it holds no matrix {wanted}, but {names or 'none at all'}")
    if not matrices:
        raise ValueError("it holds no matrix")
    named = {name: m for name, m in matrices.items() if name.lower().endswith(".segmentation")}
    return named or matrices


def _matrices(name: str, variable: list[Any], depth: int) -> Iterator[tuple[str, NDArray[Any]]]:
    kind, shape, content = variable
    if kind in _NUMERIC and sum(side > 1 for side in shape) > 1:
        numbers = np.frombuffer(content[0][1], _NUMBERS[content[0][0]])
        yield name, numbers.reshape(shape, order="F")
    elif kind in (_CELL, _STRUCT) and depth < _MAX_DEPTH:
        parts = [f"{{{number}}}" for number in range(1, len(content) + 1)]
        if kind == _STRUCT:
            (_, length), (_, text), *content = content
            width = int.from_bytes(length, "little")
            padded = (bytes(text[at : at + width]) for at in range(0, len(text), width or 1))
            keys = [key.partition(b"\0")[0].decode("latin-1") for key in padded]
            count = len(content) // (len(keys) or 1)
            numbered = [f"({number})" for number in range(1, count + 1)] if count > 1 else [""]
            parts = [f"{number}.{key}" for number in numbered for key in keys]
        for part, (_, inner) in zip(parts, content, strict=True):
            if len(inner):
                yield from _matrices(name + part, list(_fields(inner)[1:]), depth + 1)


def name_list(data: bytes) -> list[str]:
    """Return the texts of the file's first cell array."""
    cells = next(content for _, kind, _, content in _variables(data) if kind == _CELL)
    texts = [_fields(cell)[3][0] for _, cell in cells]
    return [str(text, "utf-16-le" if kind in (4, 17) else "utf-8") for kind, text in texts]


def _variables(data: bytes) -> Iterator[tuple[str, int, list[int], list[Element]]]:
    if data[_HEADER_BYTES - 4 : _HEADER_BYTES] != b"\0\1IM":
        raise ValueError("save it from MATLAB with -v7")
    for kind, content in _elements(memoryview(data)[_HEADER_BYTES:]):
        if kind == _COMPRESSED:
            inflater = zlib.decompressobj()
            inflated = inflater.decompress(content, MAX_FILE_BYTES)
            if not inflater.eof:
                raise ValueError(f"it is cut short, or over {MAX_FILE_BYTES // 10**6} MB unpacked")
            kind, content = next(_elements(memoryview(inflated)))
        if kind == _MATRIX:
            yield _fields(content)


def _fields(matrix: memoryview) -> tuple[str, int, list[int], list[Element]]:
    """Return a matrix's name, class, shape and content."""
    (_, flags), (_, shape), (_, name), *content = _elements(matrix)
    return str(name, "latin-1"), flags[0], np.frombuffer(shape, "<i4").tolist(), content


def _elements(data: memoryview) -> Iterator[Element]:
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind >> 16:  # up to four bytes fit inside the tag
            yield kind & 0xFFFF, data[at + 4 : at + 4 + (kind >> 16)]
            at += 8
        elif kind:
            yield kind, data[at + 8 : at + 8 + size]
            at += 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        else:
            raise ValueError("it is damaged")
