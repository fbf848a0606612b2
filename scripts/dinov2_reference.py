"""Write transformers' features of a generated picture, which the tests hold ours against.

Run ``python scripts/dinov2_reference.py`` in an environment with ``torch`` and ``transformers``.
"""

import json
from pathlib import Path

import numpy as np

REFERENCE_PATH = Path(__file__).parents[1] / "tests/engine/features/dinov2_reference.json"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
COLUMNS, ROWS = 12, 9
LAYERS = (1, 6, 12)
TOKENS = (0, 1, 12, 55, 108)
"""The class token, then three corner patches and one near the middle."""
CHANNELS = slice(0, None, 8)


def reference_picture() -> np.ndarray:
    """Return a red disc on a blue gradient over green checks, made with integers alone."""
    y, x = np.indices((14 * ROWS, 14 * COLUMNS))
    sky = np.dstack([60 + y, 120 + y, 250 - x // 4])
    ground = np.dstack([x // 2, 90 + 70 * ((x // 5 + y // 3) % 2), (x * y) % 50])
    picture = np.where((y < 70)[..., None], sky, ground)
    picture[(x - 110) ** 2 + (y - 60) ** 2 < 30**2] = 210, 40, 30
    return picture.astype(np.uint8)


def main() -> None:
    """Write `CHANNELS` of `TOKENS` at each of `LAYERS`, after the final LayerNorm."""
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small", revision=REVISION).eval()
    picture = (reference_picture() / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        batch = torch.tensor(picture, dtype=torch.float32).permute(2, 0, 1)[None]
        output = model(batch, output_hidden_states=True)
        states = [model.layernorm(output.hidden_states[layer]) for layer in LAYERS[:-1]]
        features = torch.cat([*states, output.last_hidden_state], dim=2)[0].double().numpy()
    rows = features[list(TOKENS), CHANNELS].round(4).tolist()
    REFERENCE_PATH.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n", "utf-8")


if __name__ == "__main__":
    main()
