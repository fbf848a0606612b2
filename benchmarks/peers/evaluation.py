"""torchmetrics and FiftyOne on folders of PNG masks. Run by ``$PEERS_PYTHON``, which has them.

``evaluation.py PEER TRUTH PREDICTION...`` prints JSON: the best round's seconds on the wall and in
this process, and each model's mIoU or accuracy. The masks hold 11 classes, and 11 for void.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

CLASSES = 11
ROUNDS = 2

Work = Callable[[], list[float]]


def torchmetrics(truth: Path, predictions: list[Path]) -> Work:
    """Decode each mask once and each map once, and update one metric for each model."""
    import torch
    from torchmetrics.classification import MulticlassJaccardIndex

    def work() -> list[float]:
        metrics = [MulticlassJaccardIndex(CLASSES, ignore_index=CLASSES) for _ in predictions]
        for path in sorted(truth.glob("*.png")):
            target = torch.from_numpy(np.array(Image.open(path)))
            for metric, folder in zip(metrics, predictions, strict=True):
                metric.update(torch.from_numpy(np.array(Image.open(folder / path.name))), target)
        return [float(metric.compute()) for metric in metrics]

    return work


def fiftyone(truth: Path, predictions: list[Path]) -> Work:
    """Evaluate each model on a data set that is loaded already. Needs $FIFTYONE_DATABASE_URI."""
    import fiftyone as fo

    fo.config.show_progress_bars = False
    dataset = fo.Dataset()
    dataset.add_samples(
        fo.Sample(
            str(path),
            **{
                f"masks{at}": fo.Segmentation(mask_path=str(folder / path.name))
                for at, folder in enumerate([truth, *predictions])
            },
        )
        for path in sorted(truth.glob("*.png"))
    )
    targets = {value: str(value) for value in range(CLASSES)}

    def work() -> list[float]:
        results = [
            dataset.evaluate_segmentations(
                f"masks{at}", "masks0", eval_key=f"model{at}", mask_targets=targets
            )
            for at in range(1, len(predictions) + 1)
        ]
        return [float(result.metrics()["accuracy"]) for result in results]

    return work


if __name__ == "__main__":
    peer, truth, *predictions = sys.argv[1:]
    work = {"torchmetrics": torchmetrics, "fiftyone": fiftyone}[peer](
        Path(truth), list(map(Path, predictions))
    )
    rounds = []
    for _ in range(ROUNDS):
        wall, processor = time.perf_counter(), time.process_time()
        scores = work()
        rounds.append((time.perf_counter() - wall, time.process_time() - processor))
    print(json.dumps({"seconds": min(rounds), "scores": scores}))
