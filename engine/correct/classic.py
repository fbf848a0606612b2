"""Classic illuminant estimates, from the statistics of one photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Bools, Floats, Pixels
from ..photos.colour import srgb_to_linear

CLIPPED = 253
"""The level from which a channel is taken to be cut off. JPEG and averaging blur the last two."""
_DARKEST = 1e-3


@dataclass(frozen=True, eq=False)
class Scene:
    """A working image in linear light, shape (height, width, 3), and its unclipped pixels."""

    linear: Floats
    unclipped: Bools

    @classmethod
    def of(cls, working: Pixels) -> "Scene":
        """Decode an sRGB working image."""
        low = working < CLIPPED
        return cls(srgb_to_linear(working), low[..., 0] & low[..., 1] & low[..., 2])


def power_mean(colours: Floats, where: Bools, power: int) -> Floats:
    """Return the Minkowski mean of the pixels `where`, or black if there are none."""
    means = cv2.mean(cv2.pow(colours, power), where.view(np.uint8))[:3]
    return np.asarray(np.power(means, 1 / power))


def grey_world(scene: Scene) -> Floats:
    """Estimate the illuminant as the mean colour (Buchsbaum 1980).

    Parameters
    ----------
    scene
        The photo at the working size. Clipped pixels are left out.

    Returns
    -------
    ndarray of float, shape (3,)
        The illuminant as linear RGB, at any scale; black if every pixel is clipped.
    """
    return power_mean(scene.linear, scene.unclipped, 1)


def max_rgb(scene: Scene) -> Floats:
    """Estimate the illuminant as each channel's maximum: the white patch (Land 1977).

    Parameters
    ----------
    scene
        The photo at the working size. Clipped pixels are left out.

    Returns
    -------
    ndarray of float, shape (3,)
        The illuminant as linear RGB, at any scale; black if every pixel is clipped.
    """
    channels = np.moveaxis(scene.linear, 2, 0)
    return np.array([channel[scene.unclipped].max(initial=0) for channel in channels])


def shades_of_grey(scene: Scene) -> Floats:
    """Estimate the illuminant as a Minkowski mean (Finlayson and Trezzi 2004).

    For each channel, ``mean(light ** 6) ** (1 / 6)``.

    Parameters
    ----------
    scene
        The photo at the working size. Clipped pixels are left out.

    Returns
    -------
    ndarray of float, shape (3,)
        The illuminant as linear RGB, at any scale; black if every pixel is clipped.
    """
    return power_mean(scene.linear, scene.unclipped, 6)


def grey_edge(scene: Scene) -> Floats:
    """Estimate the illuminant as the Minkowski mean, of power 6, of the blurred gradient.

    This is the grey edge of van de Weijer, Gevers and Gijsenij (2007).

    Parameters
    ----------
    scene
        The photo at the working size. Clipped pixels are left out.

    Returns
    -------
    ndarray of float, shape (3,)
        The illuminant as linear RGB, at any scale; black if every pixel is clipped.
    """
    blurred = cv2.GaussianBlur(scene.linear, (5, 5), 1)
    across, down = (cv2.Sobel(blurred, -1, dx, 1 - dx, ksize=1) for dx in (1, 0))
    clear = cv2.erode(scene.unclipped.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    return power_mean(cv2.magnitude(across, down).astype(float), clear, 6)


def retinex(scene: Scene) -> Floats:
    """Estimate the illuminant as the mean of each pixel's light over its Retinex lightness.

    The lightness is that of Frankle and McCann (1983).

    A pixel's lightness is found by comparing it with pixels at halving distances in four
    directions. In logarithms, Frankle and McCann's ratio, product, reset and average come to
    this: a pixel's illumination moves halfway to its partner's, or to its light if brighter.

    Parameters
    ----------
    scene
        The photo at the working size. Clipped pixels are left out.

    Returns
    -------
    ndarray of float, shape (3,)
        The illuminant as linear RGB, at any scale; black if every pixel is clipped.
    """
    light = np.log(scene.linear.clip(_DARKEST, None))
    illumination = light.copy()
    for distance in 2 ** np.arange(int(np.log2(min(light.shape[:2]))))[::-1]:
        near, far, every = slice(-distance), slice(distance, None), slice(None)
        for one, other in ((near, every), (far, every)), ((every, near), (every, far)):
            for here, there in (one, other), (other, one):
                step = np.maximum(illumination[there], light[here]) - illumination[here]
                usable = scene.unclipped[here] & scene.unclipped[there]
                illumination[here] += 0.5 * step * usable[..., None]
    return power_mean(np.exp(illumination), scene.unclipped, 1)
