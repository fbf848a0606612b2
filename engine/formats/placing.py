"""Laying a mask on its photo, which may be larger, and may be turned by its EXIF orientation."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..arrays import SizeWH
from ..errors import InputError
from ..photos.pictures import upright
from .choices import AmbiguityError, Choices, MaskFrame


class Frame(Protocol):
    """What must be known of a photo to place a mask on it."""

    @property
    def size_wh(self) -> SizeWH:
        """The size of the upright original."""

    @property
    def orientation(self) -> int:
        """The file's EXIF orientation."""


class ShapeError(InputError):
    """A mask has another shape than its photo."""


def same_shape(size_wh: SizeWH, other_wh: SizeWH) -> bool:
    """Say whether one size is a scaled copy of the other, to within a pixel or 1%."""
    small, large = sorted([size_wh, other_wh])
    across, down = small[0] * large[1], small[1] * large[0]
    return abs(across - down) <= max(*large, 0.01 * across)


def turned_size(size_wh: SizeWH, orientation: int) -> SizeWH:
    """Return a size after, or before, an EXIF orientation is applied."""
    return (size_wh[1], size_wh[0]) if orientation >= 5 else size_wh


def fitting_frames(size_wh: SizeWH, photo_wh: SizeWH, orientation: int) -> set[MaskFrame]:
    """Return the frames in which a mask of `size_wh` has the shape of its upright photo."""
    sizes: dict[MaskFrame, SizeWH] = {
        "upright": size_wh,
        "stored": turned_size(size_wh, orientation),
    }
    return {frame for frame, size in sizes.items() if same_shape(size, photo_wh)}


def frame_question(name: object) -> AmbiguityError:
    """Return the error that asks which frame the masks are in, with `name` as the example."""
    return AmbiguityError(
        f"{name}: this mask fits both with and without the turn that an EXIF orientation asks "
        "for. Which frame are the masks in?",
        {
            "drawn on the photos as viewers show them": Choices(mask_frame="upright"),
            "drawn on the pixels as stored, before the turn": Choices(mask_frame="stored"),
        },
    )


@dataclass(frozen=True)
class Canvas:
    """A photo to place an annotation on, and what the plan says about how.

    Attributes
    ----------
    name
        What messages call the annotation.
    mask_frame
        The frame of a mask whose shape fits both. With None, such a mask is refused.
    stretch
        Whether a mask covers the photo whatever its shape.
    """

    photo: Frame
    name: str
    mask_frame: MaskFrame | None = None
    stretch: bool = False

    def size_wh(self) -> SizeWH:
        """Return the size at which to draw an annotation that states none."""
        if self.mask_frame is None and self.photo.orientation >= 5:
            raise frame_question(self.name)
        stored = self.mask_frame == "stored"
        return turned_size(self.photo.size_wh, self.photo.orientation if stored else 1)

    def place(self, values: NDArray[np.int32], orientation: int = 1) -> NDArray[np.int32]:
        """Return a mask's values upright.

        Parameters
        ----------
        values
            Shape (height, width), as the annotation stores them.
        orientation
            The mask file's EXIF orientation. Editors copy it from the photo whether or not they
            turned the pixels, so it says which turn may be needed, but not that it is.

        Raises
        ------
        InputError
            If the shape fits in neither frame. `AmbiguityError` if it fits in both, they differ,
            and `mask_frame` is None.
        """
        turn = self.photo.orientation if orientation == 1 else orientation
        height, width = values.shape
        frames = fitting_frames((width, height), self.photo.size_wh, turn)
        if self.stretch:
            frames = {"upright", "stored"}
        if not frames:
            raise ShapeError(
                f"{self.name}: the mask is {width}x{height}, which is not the shape of its photo, "
                f"{self.photo.size_wh[0]}x{self.photo.size_wh[1]}. If it was resized to that "
                "shape, give --stretch."
            )
        frame = frames.pop() if len(frames) == 1 else self.mask_frame
        if turn == 1 or frame == "upright":
            return values
        turned = upright(values, turn)
        if frame is None and not np.array_equal(turned, values):
            raise frame_question(self.name)
        return turned
