"""People, from the waist up."""

import numpy as np

from engine.scenes.canvas import HEIGHT, OTHER, SKIN, Canvas, Shape, X, Y, below, mix, oval, rgb

_SKIN_TONES = ("f6d9c4", "eec1a2", "e0ac85", "c98f66", "ad7350", "8d5a3c", "6f442e", "553324")
_HAIR = ("1d1714", "2e2019", "1d1714", "54351f", "8a5a2b", "c49a56", "b9b6b2")
_CLOTHES = (
    "c8433a",
    "2f5fa8",
    "f0ece2",
    "e3ac36",
    "2d3340",
    "3f8f7d",
    "8a4f9e",
    "e58a9a",
    "6fa8dc",
)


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
    hairline = y + size * (-0.62 + 0.42 * np.abs(across - parting) ** 1.5)
    canvas.paint(part(0, -0.05, 0.83, 1.06, 2.2) & ~below(hairline), hair, OTHER, hair_light)
    for eye in -0.3, 0.3:
        canvas.paint(part(eye, 0.02, 0.06, 0.075), rgb("241a17"), OTHER)
        brow = part(eye, -0.15, 0.15, 0.07) & ~part(eye, -0.09, 0.19, 0.06)
        canvas.paint(brow, 0.7 * hair, OTHER)
    canvas.paint(part(0, 0.3, 0.1, 0.05), skin, SKIN, 0.85)
    smile = part(0, 0.52, 0.25, 0.15) & ~part(0, 0.42, 0.34, 0.13)
    canvas.paint(smile, mix(skin, rgb("8f2f36"), 0.65), OTHER)
