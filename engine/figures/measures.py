"""The measures that results are shown and compared by. Commands use them: load no Altair."""

from typing import NamedTuple

_TITLE_LETTERS = 30


def axis_title(text: str) -> str | list[str]:
    """Put the remark in brackets of a long title on a second line."""
    what, bracket, remark = text.partition(" (")
    return [what, f"({remark}"] if bracket and len(text) > _TITLE_LETTERS else text


class Measure(NamedTuple):
    """A column, its title with its unit and better end, its format, and its worst and best."""

    column: str
    title: str
    format: str
    worst: float
    best: float

    @property
    def axis_title(self) -> str | list[str]:
        """The title, on lines that fit a phone."""
        return axis_title(self.title)

    def beside_paper(self) -> "Measure":
        """Say in the title, which goes wherever the figure goes, whose photos the paper's are."""
        return self._replace(title=f"{self.title}. Paper: other photos")


FIT = Measure("fit", "Fit (0 to 1, higher is better)", ".2f", 0, 1)
DISTANCES = {
    "angle": Measure("distance", "Distance (degrees, lower is closer)", ".1f", 90, 10),
    "frechet": Measure("frechet", "Fréchet distance (lower is closer)", ".2f", 1.5, 0),
}
FIT_MEANING = (
    "Fit is how well single regions cover the connected parts of each photo's mask: 1 is perfect, "
    "and splitting, leaking and missing all cost."
)
DISTANCE_MEANING = (
    "Distance is the angle between a segmenter's eigenregions and those of the human masks, "
    "weighted by variance. It compares two populations, and never a photo with its own mask."
)
RATES = {
    "rate": Measure("rate", "Balanced accuracy on regions (higher is better)", ".3f", 0.5, 1),
    "pixel_rate": Measure(
        "pixel_rate", "Balanced accuracy on pixels (higher is better)", ".3f", 0.5, 1
    ),
    "pixel_iou": Measure("pixel_iou", "IoU on pixels (higher is better)", ".3f", 0, 1),
}
MEASURES = {
    "fit": FIT,
    "iou": Measure("iou", "IoU per photo (higher is better)", ".3f", 0, 1),
    "matched_iou": Measure("matched_iou", "Matched IoU (higher is better)", ".2f", 0, 1),
    "missed": Measure("missed", "Share of photos missed (lower is better)", ".2f", 1, 0),
    **RATES,
    "distance": DISTANCES["angle"],
    "frechet": DISTANCES["frechet"],
}
NOUNS = {
    "fit": "fit", "iou": "IoU", "matched_iou": "matched IoU", "missed": "share missed",
    "rate": "balanced accuracy", "pixel_rate": "balanced accuracy on pixels",
    "pixel_iou": "pixel IoU", "distance": "distance", "frechet": "Fréchet distance",
}  # fmt: skip
NAMES = {measure: noun[0].upper() + noun[1:] for measure, noun in NOUNS.items()}
MEANINGS = {
    "fit": FIT_MEANING,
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
    "distance": DISTANCE_MEANING,
    "frechet": "The Fréchet distance compares the means and covariances of two sets of coverages.",
}
BROKEN_DOWN = ("fit", "matched_iou", "missed", "rate")
COMPARED = ("iou", "fit", "matched_iou", "missed", "distance", "rate")
NO_IOU = "IoU needs, on both sides, imported maps that name the class."
