"""What the 2009 paper on class-specific eigenregions reports, on 900 photos that we do not have."""

CITATION = '"The paper" is Fredembach, Estrada and Süsstrunk (2009) on class-specific eigenregions.'
NOTE = (
    "The paper's figures come from other photos: 300 each of blue sky, green vegetation and skin, "
    "with any overlap counted as a match."
)

DISTANCES = {
    "sky": {"kmeans": 24.3, "edgeflow": 23.6, "felzenszwalb": 40.62, "meanshift": 36.12},
    "vegetation": {"kmeans": 34.65, "edgeflow": 28.53, "felzenszwalb": 73.2, "meanshift": 27.5},
    "skin": {"kmeans": 44.15, "edgeflow": 56.0, "felzenszwalb": 70.8, "meanshift": 33.6},
}
"""Table 1: degrees from the human basis."""

COMPONENTS = 5
RECONSTRUCTION = {"sky": 0.85, "vegetation": 0.85}
"""Figure 4: the variance in the first `COMPONENTS` human eigenregions."""

ENOUGH_PHOTOS = 200
"""Section 6.2: fewer photos than this change the basis by more than can be neglected."""

SEGMENTER = "kmeans"
RATES = {
    "sky": (0.85, 0.89, 0.95, 0.95, 0.96),
    "vegetation": (0.87, 0.87, 0.90, 0.92, 0.94),
    "skin": (0.82, 0.85, 0.89, 0.93, 0.94),
}
"""Table 2, from top to bottom. Its first three rows are on the regions of `SEGMENTER`."""
