"""DINOv2-small by transformers on one core. Run by `benchmarks.dinov2`, in its own environment.

Each line on stdin is the path of a ``.npy`` picture whose sides are multiples of 14. It replaces
that file by the features of layers 6 and 12, and prints the seconds of processor time taken.
"""

import sys
import time

import numpy as np
import torch
from transformers import AutoModel

MEAN, STD = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])

torch.set_num_threads(1)
model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
for path in map(str.strip, sys.stdin):
    pixels = np.load(path)
    start = time.process_time()
    with torch.inference_mode():
        batch = torch.from_numpy((pixels / np.float32(255) - MEAN) / STD).permute(2, 0, 1)[None]
        output = model(batch, output_hidden_states=True)
        layers = model.layernorm(output.hidden_states[6]), output.last_hidden_state
        features = torch.cat(layers, dim=2)[0].numpy()
    seconds = time.process_time() - start
    np.save(path, features)
    print(seconds, flush=True)
