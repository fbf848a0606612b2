"""DINOv2-small with a linear head, on one core. Run by `benchmarks.classify`, in its environment.

For each line on stdin, a photo's path after ``scores`` or ``maps``, it does that work and prints
the seconds of processor time taken. The head is untrained, which costs the same as a trained one.
"""

import io
import sys
import time

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

SIDE, PATCHES = 224, 16

torch.set_num_threads(1)
backbone = AutoModel.from_pretrained("facebook/dinov2-small").eval()
head = torch.nn.Linear(backbone.config.hidden_size, 3)
for line in sys.stdin:
    work, path = line.rstrip("\n").split(" ", 1)
    start = time.process_time()
    with torch.inference_mode(), Image.open(path) as photo:
        pixels = np.asarray(photo.convert("RGB").resize((SIDE, SIDE)), np.float32) / 255
        batch = torch.from_numpy((pixels - 0.45) / 0.225).permute(2, 0, 1)[None]
        chances = head(backbone(batch).last_hidden_state[0, 1:]).sigmoid()
        chances.quantile(0.99, dim=0)
        for plane in chances.T if work == "maps" else ():
            small = Image.fromarray((255 * plane).byte().reshape(PATCHES, PATCHES).numpy())
            small.resize(photo.size, Image.Resampling.BILINEAR).save(
                io.BytesIO(), "PNG", compress_level=1
            )
    print(time.process_time() - start, flush=True)
