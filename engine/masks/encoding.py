"""Masks as they are stored: values as compressed runs, legends as JSON.

Equal values and equal legends give equal encodings, which is how an import knows them again.
"""

import json
import zlib

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints
from .legend import Legend

_WORD = np.dtype("<i4")


def run_lengths(values: Ints) -> tuple[Ints, Ints]:
    """Return the value and the length of each run of equal values, in reading order."""
    flat = values.ravel()
    is_edge = np.ones(flat.size + 1, bool)
    np.not_equal(flat[1:], flat[:-1], out=is_edge[1:-1])
    (edges,) = is_edge.nonzero()
    return flat[edges[:-1]], edges[1:] - edges[:-1]


def encode_values(values: NDArray[np.int32]) -> bytes:
    """Deflate these 32-bit words: height, width, each run's value, then each run's length."""
    return encode_runs(values.shape, run_lengths(values))


def encode_runs(shape: tuple[int, ...], runs: tuple[Ints, Ints]) -> bytes:
    """Return what `encode_values` gives for the values that have these `run_lengths`."""
    words = np.concatenate([shape, *runs]).astype(_WORD)
    return zlib.compress(words.tobytes(), level=1)


def decode_values(data: bytes) -> NDArray[np.int32]:
    """Return the values that `encode_values` was given: int32, shape (height, width)."""
    words = np.frombuffer(zlib.decompress(data), _WORD).astype(np.int32)
    run_values, lengths = words[2:].reshape(2, -1)
    return np.repeat(run_values, lengths).reshape(words[0], words[1])


def encode_legend(legend: Legend) -> str:
    """Return the legend as JSON, with sorted keys."""
    fields = {
        "names": {int(value): names for value, names in legend.names.items()},
        "may_contain": dict(legend.may_contain),
    }
    return json.dumps(fields, sort_keys=True, separators=(",", ":"))


def decode_legend(text: str) -> Legend:
    """Return the legend that `encode_legend` was given."""
    fields = json.loads(text)
    return Legend(
        {int(value): tuple(names) for value, names in fields["names"].items()},
        {outer: tuple(inner) for outer, inner in fields["may_contain"].items()},
    )
