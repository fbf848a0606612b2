"""Colour spaces that a file names by number: the code points (CICP) of ITU-T H.273."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Pixels
from .colour import linear_to_srgb
from .containers import PNG_SIGNATURE, item_properties, png_chunks, primary_properties

BT709, SRGB_CURVE, PQ, HLG = 1, 13, 16, 18

_D65, _C = (0.3127, 0.3290), (0.310, 0.316)
_P3 = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)
_SMPTE_C = (0.630, 0.340), (0.310, 0.595), (0.155, 0.070), _D65
_PRIMARIES = {  # table 2: the chromaticities of red, green, blue and white
    BT709: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060), _D65),
    4: ((0.67, 0.33), (0.21, 0.71), (0.14, 0.08), _C),
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06), _D65),
    6: _SMPTE_C,
    7: _SMPTE_C,
    8: ((0.681, 0.319), (0.243, 0.692), (0.145, 0.049), _C),
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046), _D65),
    10: ((1, 0), (0, 1), (0, 0), (1 / 3, 1 / 3)),
    11: (*_P3, (0.314, 0.351)),
    12: (*_P3, _D65),
    22: ((0.630, 0.340), (0.295, 0.605), (0.155, 0.077), _D65),
}
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_HDR_WHITE_NITS = 203  # ITU-R BT.2408
_HLG_PEAK_NITS, _HLG_GAMMA = 1000, 1.2
_KNEE = 0.75  # the share of white above which HDR light is compressed


def _power_with_toe(offset: float, power: float, slope: float, toe: float) -> Callable[..., Any]:
    return lambda v: np.where(v < toe, v / slope, ((v + offset) / (1 + offset)) ** power)


def _pq(signal: Floats) -> Any:
    root = signal ** (32 / 2523)
    return (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)


def _hlg(signal: Floats) -> Any:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(signal <= 0.5, signal**2 / 3, bright)


_CURVES: dict[int, Callable[[Floats], Any]] = {  # table 3, inverted: from signal to light
    **dict.fromkeys((1, 6, 11, 12, 14, 15), _power_with_toe(0.0993, 1 / 0.45, 4.5, 0.0812)),
    4: lambda signal: signal**2.2,
    5: lambda signal: signal**2.8,
    7: _power_with_toe(0.1115, 1 / 0.45, 4, 0.0913),
    8: lambda signal: signal,
    9: lambda signal: (signal > 0) * 10 ** (2 * (signal - 1)),
    10: lambda signal: (signal > 0) * 10 ** (2.5 * (signal - 1)),
    SRGB_CURVE: _power_with_toe(0.055, 2.4, 12.92, 0.04045),
    PQ: _pq,
    17: lambda signal: signal**2.6 * 52.37 / 48,
    HLG: _hlg,
}


@dataclass(frozen=True)
class Cicp:
    """The code points of an RGB picture. The defaults are those of sRGB.

    Attributes
    ----------
    primaries, transfer
        Values of tables 2 and 3 of ITU-T H.273.
    full_range
        False if black is 16 and white is 235, in 8 bits.
    """

    primaries: int = BT709
    transfer: int = SRGB_CURVE
    full_range: bool = True

    @property
    def is_hdr(self) -> bool:
        """Whether the signal reaches above white."""
        return self.transfer in (PQ, HLG)

    def light_table(self, levels: int) -> Floats:
        """Return the light of each of 256 or 65,536 sample values, where the peak is 1."""
        return _light_table(self, levels)

    def to_srgb(self, samples: NDArray[Any]) -> Pixels:
        """Convert uint8 or uint16 RGB, shape (..., 3), to 8-bit sRGB of the same shape.

        Colours outside sRGB are clipped. HDR is scaled so that its reference white of 203 cd/m²
        is 1, and light above three quarters of that is compressed into the rest, keeping its hue.
        """
        light = self.light_table(256**samples.itemsize)[samples]
        if self.transfer == PQ:
            light *= 10_000 / _HDR_WHITE_NITS
        elif self.transfer == HLG:  # the reference display of ITU-R BT.2100, table 5
            luminance = light @ _to_xyz(self.primaries)[1].astype(np.float32)
            light *= _HLG_PEAK_NITS / _HDR_WHITE_NITS * luminance[..., None] ** (_HLG_GAMMA - 1)
        light = light @ _to_srgb_primaries(self.primaries).T
        if self.is_hdr:
            peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
            excess = (peak - _KNEE) / (1 - _KNEE)
            light *= (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak
        return linear_to_srgb(light)


def read_cicp(data: bytes) -> Cicp | None:
    """Return the code points of a PNG, AVIF or HEIC file, if it has any.

    A value that is unspecified or reserved is taken as sRGB's.
    """
    if data.startswith(PNG_SIGNATURE):
        stated = next((data[at] for kind, at in png_chunks(data) if kind == b"cICP"), b"")
        return _known(stated[0], stated[1], bool(stated[3])) if len(stated) == 4 else None
    start = find_nclx(data)
    return None if start is None else _known(*struct.unpack_from(">HH", data, start))


def find_nclx(data: bytes) -> int | None:
    """Return where an AVIF or HEIC file keeps its main picture's primaries and transfer."""
    if data[4:8] != b"ftyp":
        return None
    for properties in primary_properties(data), item_properties(data):  # a grid's tiles may say
        if stated := [at.start for kind, at in properties if kind == b"colr"]:
            return next((start + 4 for start in stated if data.startswith(b"nclx", start)), None)
    return None


def _known(primaries: int, transfer: int, full_range: bool = True) -> Cicp:
    return Cicp(
        primaries if primaries in _PRIMARIES else BT709,
        transfer if transfer in _CURVES else SRGB_CURVE,
        full_range,
    )


@lru_cache(maxsize=8)
def _light_table(cicp: Cicp, levels: int) -> Floats:
    black, white = (0, levels - 1) if cicp.full_range else (16 * levels / 256, 235 * levels / 256)
    signal = ((np.arange(levels) - black) / (white - black)).clip(0, 1)
    return np.asarray(_CURVES[cicp.transfer](signal), np.float32)


def _to_xyz(primaries: int) -> Floats:
    x, y = np.array(_PRIMARIES[primaries]).T
    xyz = np.array([x, y, 1 - x - y])
    return np.asarray(xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3] / y[3]))


def _to_srgb_primaries(primaries: int) -> Floats:
    """Return the matrix on linear light, which maps white to white by Bradford's adaptation."""
    source, target = (_BRADFORD @ _to_xyz(code) for code in (primaries, BT709))
    adapted = source * (target.sum(axis=1) / source.sum(axis=1))[:, None]
    return np.linalg.solve(target, adapted).astype(np.float32)
