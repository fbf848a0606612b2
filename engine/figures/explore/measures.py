"""The measures that results are broken down and compared by."""

from ..study import rates, segmenters
from ..study.marks import Measure

MEASURES = {
    "fit": segmenters.FIT,
    "iou": Measure("iou", "IoU per photo (higher is better)", ".3f", 0, 1),
    "matched_iou": Measure("matched_iou", "Matched IoU (higher is better)", ".2f", 0, 1),
    "missed": Measure("missed", "Share of photos missed (lower is better)", ".2f", 1, 0),
    "rate": rates.MEASURES["rate"],
    "distance": segmenters.DISTANCES["angle"],
}
NAMES = {
    "fit": "Fit",
    "iou": "IoU",
    "matched_iou": "Matched IoU",
    "missed": "Missed",
    "rate": "Rate",
    "distance": "Distance",
}
NOUNS = {
    "fit": "fit", "iou": "IoU", "matched_iou": "matched IoU", "missed": "share missed",
    "rate": "rate", "distance": "distance",
}  # fmt: skip
MEANINGS = {
    "fit": segmenters.FIT_MEANING,
    "iou": "IoU is the overlap of what a map calls the class with the mask, at full size.",
    "matched_iou": "Matched IoU is the overlap of a photo's matched regions, taken together, with "
    "its mask. The mask picks the regions, so it says nothing of the names that a map gives them.",
    "missed": "A photo is missed when none of its regions matches the class.",
    "rate": "A rate is the mean of the true-positive and true-negative rates on the regions of "
    "held-out photos: 0.5 is chance. Each segmenter's rate counts its own, different, regions.",
    "distance": segmenters.DISTANCE_MEANING,
}
NO_IOU = "IoU needs, on both sides, imported maps that name the class."
