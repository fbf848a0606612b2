"""What scenes show: countryside, a shore, a street or a room, and people from the waist up."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from ..arrays import Floats
from .canvas import (
    HEIGHT,
    OTHER,
    SKIN,
    SKY,
    VEGETATION,
    WIDTH,
    Canvas,
    Shape,
    X,
    Y,
    below,
    box,
    mix,
    oval,
    polygon,
    rgb,
)

_WEATHER = (  # zenith, horizon, clouds
    ("2a66c4", "b4d6f2", "ffffff"), ("3b82d9", "cfe6f7", "ffffff"), ("1f57b0", "8fc1ee", "f6f8fc"),
    ("5a9be0", "e0edf5", "ffffff"), ("3b78cc", "bcdcf0", "ffffff"), ("95a3b5", "dde2e6", "eceef1"),
    ("4a67a8", "f9cf9c", "fbdcc8"),
)  # fmt: skip
_LEAVES = ("3f7a34", "2f6b3a", "5a8c34", "27583a", "6f9038", "487f45", "99862f")
_GRASS = ("6fa343", "86ad48", "5a9645", "a3ad52")
_WALLS = ("c9785a", "e6d5b8", "d9a566", "9fb0bd", "b5574a", "ece6da", "7f9c9a", "d8b29a")
_SKIN_TONES = ("f6d9c4", "eec1a2", "e0ac85", "c98f66", "ad7350", "8d5a3c", "6f442e", "553324")
_HAIR = ("1d1714", "2e2019", "1d1714", "54351f", "8a5a2b", "c49a56", "b9b6b2")
_CLOTHES = (
    "c8433a", "2f5fa8", "f0ece2", "e3ac36", "2d3340", "3f8f7d", "8a4f9e", "e58a9a", "6fa8dc",
)  # fmt: skip


def countryside(canvas: Canvas) -> None:
    """Paint hills and trees, sometimes with mountains behind or a track in front."""
    horizon = canvas.between(0.2, 0.65) * HEIGHT
    haze = _sky(canvas, horizon)
    if canvas.chance(0.65):
        _mountains(canvas, horizon, haze)
    for near in range(3):
        line = canvas.skyline(horizon + near * 0.26 * (HEIGHT - horizon), 8, 3)
        green = mix(canvas.colour(_GRASS), haze, 0.3 - 0.15 * near)
        light = canvas.texture("grass", 0.02 + 0.035 * near) - 0.003 * (Y - line).clip(0, 70)
        canvas.paint(below(line), green, VEGETATION, light + 0.05)
        if near == 2 and canvas.chance(0.7):
            field = canvas.skyline(line.mean() + canvas.between(5, 30), 10, 2)
            earth = canvas.colour(("c2a878", "a08d74", "8f9094"))
            canvas.paint(below(field), earth, OTHER, canvas.texture("gravel", 0.06))
        for x in canvas.random.integers(WIDTH, size=canvas.random.integers(5 - near)):
            _tree(canvas, x, line[x] + 6, canvas.between(18, 32) * (1 + 1.3 * near))


def shore(canvas: Canvas) -> None:
    """Paint water that mirrors the sky, with a far bank or a beach."""
    horizon = round(canvas.between(0.3, 0.6) * HEIGHT)
    haze = _sky(canvas, horizon)
    if canvas.chance(0.7):
        _mountains(canvas, horizon, haze)
    if canvas.chance(0.6):
        woods = below(canvas.skyline(horizon - 12, 6, 8, octaves=4))
        green = mix(canvas.colour(_LEAVES), haze, 0.12)
        canvas.paint(woods, green, VEGETATION, canvas.texture("grass", 0.1))
    ripples = canvas.noise((8, 60), octaves=2)
    seen_at = np.abs(2 * horizon - Y + ripples), X + 2 * ripples
    planes = np.moveaxis(canvas.pixels, -1, 0)
    mirrored = np.dstack([map_coordinates(p, seen_at, order=1, mode="reflect") for p in planes])
    water = canvas.colour(("1f6f8f", "2a8c9c", "24507c"))
    water = mix(mirrored, water, canvas.between(0.3, 0.75))
    canvas.paint(below(horizon), water, OTHER, 0.95 + 0.025 * ripples)
    if canvas.chance(0.7):
        line = canvas.skyline(canvas.between(0.76, 0.9) * HEIGHT, 10, 2)
        canvas.paint(below(line - 3 + ripples), rgb("eef4f4"), OTHER)
        sand = canvas.colour(("e2c99c", "d6b48a"))
        canvas.paint(below(line), sand, OTHER, canvas.texture("gravel", 0.04))
        if canvas.chance(0.4):
            x = int(canvas.random.integers(WIDTH))
            _tree(canvas, x, line[x] + 14, canvas.between(90, 170))


def street(canvas: Canvas) -> None:
    """Paint a row of houses behind a road."""
    kerb = canvas.between(0.66, 0.84) * HEIGHT
    haze = _sky(canvas, kerb)
    left, tallest = canvas.between(-30, 0), canvas.between(80, 170)
    while left < WIDTH:
        right, top = left + canvas.between(45, 85), kerb - tallest * canvas.between(0.55, 1)
        wall = canvas.colour(_WALLS)
        canvas.paint(box(left, top, right, kerb), wall, OTHER, canvas.texture("brick", 0.03))
        rise = canvas.between(12, 24) if canvas.chance(0.6) else 4
        inset = (right - left) * canvas.between(0.1, 0.5) * (rise > 4)
        eaves = (left - 2, top), (right + 2, top)
        roof = polygon(*eaves, (right - inset, top - rise), (left + inset, top - rise))
        canvas.paint(roof, canvas.colour(("7a4538", "4d525c")), OTHER)
        columns = np.abs((X - left) / (right - left) * 3 % 1 - 0.5) < 0.2
        panes = box(left, top, right, kerb - 8) * (columns & (np.abs((Y - top) % 26 - 15) < 7))
        canvas.paint(panes, mix(rgb("263445"), haze, canvas.between(0.1, 0.5)), OTHER)
        left = right
    canvas.paint(below(kerb), rgb("b9b4aa"), OTHER, canvas.texture("gravel", 0.03))
    canvas.paint(
        below(kerb + 14), canvas.colour(("5d6168",), 2), OTHER, canvas.texture("gravel", 0.06)
    )
    for x in canvas.random.integers(WIDTH, size=canvas.random.integers(4)):
        _tree(canvas, x, kerb + 9, canvas.between(60, 115))


def room(canvas: Canvas) -> None:
    """Paint a wall and a floor, with a picture or a pot plant."""
    glow = 1.05 - np.abs(X - canvas.between(0, WIDTH)) / 1100 - Y / 1800
    canvas.paint(below(-1), canvas.colour(_WALLS), OTHER, glow * canvas.texture("brick", 0.015))
    floor = canvas.between(0.72, 0.9) * HEIGHT
    canvas.paint(below(floor - 6), rgb("f0ece4"), OTHER, glow)
    canvas.paint(
        below(floor), canvas.colour(("a8774e",)), OTHER, 1 + 0.06 * canvas.noise((3, 50), 2)
    )
    x, y = canvas.between(10, 230), canvas.between(15, 60)
    canvas.paint(box(x, y, x + 76, y + 56), rgb("3a2f2a"), OTHER)
    art = mix(canvas.colour(_WALLS), rgb("35608f"), 0.5 + canvas.noise((9, 9), 1))
    canvas.paint(box(x + 4, y + 4, x + 72, y + 52), art, OTHER)
    if canvas.chance(0.6):
        x = canvas.between(20, 300)
        _tree(canvas, x, floor, canvas.between(80, 130))
        rim = (x - 16, floor - 16), (x + 16, floor - 16)
        canvas.paint(
            polygon(*rim, (x + 11, floor + 12), (x - 11, floor + 12)), rgb("b8643f"), OTHER
        )


def _sky(canvas: Canvas, horizon: float) -> Floats:
    """Fill the frame with sky, and return its colour at the horizon."""
    weather = _WEATHER[canvas.random.integers(len(_WEATHER))]
    zenith, haze, cloud = (canvas.colour([text], 3) for text in weather)
    clear = mix(zenith, haze, np.power(Y / horizon, 1.4, dtype=float))
    clouds = canvas.noise((4, 8), octaves=5) - canvas.between(-0.2, 2)
    canvas.paint(below(-1), mix(clear, cloud, 0.9 * np.tanh(clouds, dtype=float)), SKY)
    return haze


def _mountains(canvas: Canvas, horizon: float, haze: Floats) -> None:
    rock = canvas.colour(("56658a", "6b6f80", "4f6a80"), 3)
    for height, distance in (canvas.between(20, 45), 0.45), (canvas.between(5, 20), 0.2):
        line = canvas.skyline(horizon - height, 0.5 * height, 4, octaves=5)
        colour = mix(rock, haze, distance + (Y - line) / 220)
        canvas.paint(below(line), colour, OTHER, 1 + 0.03 * canvas.noise((24, 10), 3))


def _tree(canvas: Canvas, x: float, foot: float, height: float) -> None:
    leaves, trunk = canvas.colour(_LEAVES), 0.03 * height
    stem = polygon((x - trunk, foot), (x + trunk, foot), (x, foot - 0.9 * height))
    canvas.paint(stem, rgb("4f3b2b"), VEGETATION)
    width, middle = height * canvas.between(0.2, 0.36), foot - 0.62 * height
    grain = canvas.texture("gravel", 1) - 1
    crown = oval(x, middle, 0.8 * width, 0.32 * height)
    for across, down in canvas.random.uniform(-0.65, 0.65, (7, 2)):
        crown |= oval(x + across * width, middle + 0.36 * down * height, 0.5 * width, 0.14 * height)
    ragged = cv2.blur(crown, (7, 7)) * (1 + 0.3 * grain)
    sunlit = (x - X) / width * 0.16 + (middle - Y) / height * 0.6
    shape = np.clip(4 * (ragged - 96), 0, 255).astype(np.uint8)
    canvas.paint(shape, leaves, VEGETATION, 1 + sunlit + 0.15 * grain)


def person(canvas: Canvas, x: float, y: float, size: float) -> None:
    """Paint someone whose face is centred on (x, y), and is `size` from there to the chin."""

    def part(across: float, down: float, wide: float, high: float, square: float = 2) -> Shape:
        return oval(x + across * size, y + down * size, wide * size, high * size, square)

    skin, hair = canvas.colour(_SKIN_TONES, 2), canvas.colour(_HAIR, 2)
    shirt = canvas.colour(_CLOTHES)
    across, down = (X - x) / size, (Y - y) / size
    side = canvas.between(-0.12, 0.12)
    face_light = 1.04 + side * across - 0.1 * np.minimum(across**2 + 0.4 * down**2, 1.2)
    body_light = 1 + 0.4 * side * across - 0.04 * np.minimum(across**2, 4)
    cloth_light = body_light + 0.025 * canvas.noise((20, 6), 2)
    hair_light = 1 + 0.07 * canvas.noise((70, 8), 1) + 2 * side * across
    if canvas.chance(0.5):
        canvas.paint(part(0, 0.35, 1.05, 1.5, 2.6), hair, OTHER, 0.85 * hair_light)
    else:
        fullness = canvas.between(0.85, 1.1)
        canvas.paint(part(0, -0.35, fullness, 0.95 * fullness), hair, OTHER, hair_light)
    length = max(2.4, (HEIGHT - y) / size - 1.3)
    arms = part(-1.4, 1.5 + length, 0.45, length, 3) | part(1.4, 1.5 + length, 0.45, length, 3)
    canvas.paint(arms, skin, SKIN, body_light + 0.04)
    cuffs = below(y + size * canvas.between(2.3, 4.5))
    sleeves = (arms | part(0, 3.2, 1.85, 1.92, 3)) & ~cuffs
    canvas.paint(sleeves | part(0, 1.4 + length, 1.25, length, 6), shirt, OTHER, cloth_light)
    neck = part(0, 1, 0.34, 0.7, 4) | part(0, 1.45, 0.5, canvas.between(0.25, 0.4))
    canvas.paint(neck, skin, SKIN, np.clip(0.5 + 0.3 * down, 0.76, 0.96) + 0 * across)
    ears = part(-0.76, 0.1, 0.12, 0.2) | part(0.76, 0.1, 0.12, 0.2)
    canvas.paint(ears, skin, SKIN, 0.88)
    head = part(0, 0, 0.77, 1, 2.2)
    canvas.paint(head, skin, SKIN, face_light)
    parting = canvas.between(-0.5, 0.5)
    hairline = y + size * (-0.62 + 0.42 * np.power(np.abs(across - parting), 1.5, dtype=float))
    canvas.paint(part(0, -0.05, 0.83, 1.06, 2.2) & ~below(hairline), hair, OTHER, hair_light)
    for eye in -0.3, 0.3:
        canvas.paint(part(eye, 0.02, 0.06, 0.075), rgb("241a17"), OTHER)
        brow = part(eye, -0.15, 0.15, 0.07) & ~part(eye, -0.09, 0.19, 0.06)
        canvas.paint(brow, 0.7 * hair, OTHER)
    canvas.paint(part(0, 0.3, 0.1, 0.05), skin, SKIN, 0.85)
    smile = part(0, 0.52, 0.25, 0.15) & ~part(0, 0.42, 0.34, 0.13)
    canvas.paint(smile, mix(skin, rgb("8f2f36"), 0.65), OTHER)
