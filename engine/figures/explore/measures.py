"""The measures that results are broken down and compared by."""

from ..study import rates, segmenters
from ..study.marks import Measure

MEASURES = {
    "fit": segmenters.FIT,
    "iou": Measure("iou", "IoU per photo (higher is better)", ".3f", 0, 1),
    "matched_iou": Measure("matched_iou", "Matched IoU (higher is better)", ".2f", 0, 1),
    "missed": Measure("missed", "Share of photos missed (lower is better)", ".2f", 1, 0),
    **rates.MEASURES,
    "distance": segmenters.DISTANCES["angle"],
    "frechet": segmenters.DISTANCES["frechet"],
}
NOUNS = {
    "fit": "fit", "iou": "IoU", "matched_iou": "matched IoU", "missed": "share missed",
    "rate": "balanced accuracy", "pixel_rate": "balanced accuracy on pixels",
    "pixel_iou": "pixel IoU", "distance": "distance", "frechet": "Fréchet distance",
}  # fmt: skip
NAMES = {measure: noun[0].upper() + noun[1:] for measure, noun in NOUNS.items()}
MEANINGS = {
    "fit": segmenters.FIT_MEANING,
    "iou": "IoU is the overlap of what a map calls the class with the mask, at full size.",
    "matched_iou": "Matched IoU is the overlap of a photo's matched regions, taken together, with "
    "its mask. The mask picks the regions, so it says nothing of the names that a map gives them.",
    "missed": "A photo is missed when none of its regions matches the class.",
    "rate": "Balanced accuracy is the mean of the true-positive and true-negative rates on the "
    "regions of held-out photos: 0.5 is chance. Each segmenter is scored on its own regions.",
    "pixel_rate": "Balanced accuracy on pixels is the mean of the true-positive and true-negative "
    "rates over the labelled pixels of held-out photos: 0.5 is chance.",
    "pixel_iou": "Pixel IoU is the overlap of the regions that the classifier takes for the class "
    "with the masks, over all held-out photos together. Photos without the class come last.",
    "distance": segmenters.DISTANCE_MEANING,
    "frechet": "The Fréchet distance compares the means and covariances of two sets of coverages.",
}
BROKEN_DOWN = ("fit", "matched_iou", "missed", "rate")
COMPARED = ("iou", "fit", "matched_iou", "missed", "distance", "rate")
NO_IOU = "IoU needs, on both sides, imported maps that name the class."
