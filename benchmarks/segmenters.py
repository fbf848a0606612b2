"""Each segmenter and the region features, per photo on one core, beside their peers."""

from collections.abc import Iterable, Iterator, Sequence

import faiss
import numpy as np
from skimage import segmentation
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin_min

from benchmarks.harness import DATA, Result, race, working_images
from benchmarks.peers import regions as peers
from benchmarks.peers.edison import EXACT, FASTEST, edison
from eigenregions.engine.arrays import Floats, Ints, Pixels
from eigenregions.engine.features.region import region_features, sort_by_region
from eigenregions.engine.features.texture import cooccurrence_features
from eigenregions.engine.photos.colour import lab_planes
from eigenregions.engine.photos.read import full_pixels, working_image
from eigenregions.engine.segmenters.kmeans import cluster_colours
from eigenregions.engine.segmenters.table import DEFAULT_SEGMENTERS, SegmenterSpec

PHOTOS_AT_SIZE = {(64, 48): 96, (256, 192): 8}
CAMERA_PHOTOS = [DATA / f"formats/images/camera/{make}_hdr_NO.jpg" for make in ("canon", "iphone")]


def measure() -> Iterator[Result]:
    """Time every stage at both working sizes, and kmeans and felzenszwalb at full sizes too."""
    for (width, height), count in PHOTOS_AT_SIZE.items():
        workings = working_images(count, (width, height))
        for stage in (_kmeans, _felzenszwalb, _meanshift, _edgeflow, _features):
            yield from stage(workings, f"{width}x{height} photo")
    cameras = [full_pixels(path.read_bytes(), path.name) for path in CAMERA_PHOTOS]
    for work, photos in (
        ("480x360 photo", working_images(6, (480, 360))),
        ("1600x1200 photo", [working_image(pixels, (1600, 1200)) for pixels in cameras]),
    ):
        for stage in (_kmeans, _felzenszwalb):
            yield from stage(photos, work)


def _kmeans(workings: Sequence[Pixels], work: str) -> Iterator[Result]:
    def with_faiss(colours: Floats) -> Floats:
        clustering = faiss.Kmeans(3, 8, niter=20)
        clustering.train(colours)
        clustering.assign(colours)
        return clustering.centroids

    finders = {
        "cv2.kmeans": lambda colours: peers.opencv_clusters(colours)[1],
        "faiss": with_faiss,
        "scikit-learn": lambda colours: KMeans(8, random_state=0).fit(colours).cluster_centers_,
    }
    planes = [lab_planes(working).reshape(3, -1) for working in workings]
    colours = [np.ascontiguousarray(plane.T) for plane in planes]
    # The peers are spared the conversion to Lab and the merging; we are not.
    times = race({"ours": SegmenterSpec("kmeans").segment}, workings) | race(finders, colours)

    def squared_error(centres: Iterable[Floats]) -> float:
        nearest = map(pairwise_distances_argmin_min, colours, centres)
        return sum(float(distances @ distances) for _, distances in nearest)

    least = min(squared_error(map(finder, colours)) for finder in finders.values())
    excess = squared_error(cluster_colours(plane, 8)[1] for plane in planes) / least - 1
    note = f"squared error {excess:+.1%} against the best peer's (target: at most +3%)"
    yield Result.of("kmeans", work, times, 8, note)


def _felzenszwalb(workings: Sequence[Pixels], work: str) -> Iterator[Result]:
    runners = {
        "ours": SegmenterSpec("felzenszwalb").segment,
        "OpenCV": peers.opencv_felzenszwalb,
        "scikit-image": lambda working: segmentation.felzenszwalb(working, 50, 0.8, 40),
    }
    pixels = workings[0].size // 3
    times = race(runners, workings, rounds=5 if pixels < 10**6 else 2)
    for peer, target in (("OpenCV", 2 if pixels == 64 * 48 else 4), ("scikit-image", 4)):
        agreement = _agreement(map(runners["ours"], workings), map(runners[peer], workings))
        note = f"adjusted Rand index {agreement:.3f}"
        yield Result("felzenszwalb", work, times["ours"], {peer: times[peer]}, target, note)


def _meanshift(workings: Sequence[Pixels], work: str) -> Iterator[Result]:
    ours = SegmenterSpec("meanshift").segment
    exact, exact_ms = edison(np.stack(workings), EXACT)
    fast, fast_ms = edison(np.stack(workings), FASTEST)
    times = race({"ours": ours}, workings) | {"EDISON fastest": fast_ms, "EDISON exact": exact_ms}
    note = (
        f"adjusted Rand index to exact: ours {_agreement(map(ours, workings), exact):.3f}, "
        f"EDISON fastest {_agreement(fast, exact):.3f}"
    )
    yield Result.of("meanshift", work, times, 2, note)


def _edgeflow(workings: Sequence[Pixels], work: str) -> Iterator[Result]:
    runners = {name: SegmenterSpec(name).segment for name in ("edgeflow", "quickshift")}
    times = race(runners, workings, rounds=1)
    note = "no other EdgeFlow is known"
    yield Result("edgeflow", work, times.pop("edgeflow"), times, 2, note)


def _features(workings: Sequence[Pixels], work: str) -> Iterator[Result]:
    cases = [
        (working, SegmenterSpec(name).segment(working))
        for working in workings[::2]
        for name in DEFAULT_SEGMENTERS
    ]
    note = "mean over the default segmenters' regions"
    texture_runners = {
        "ours": lambda case: cooccurrence_features(*case, *sort_by_region(case[1])),
        "graycomatrix": lambda case: peers.cooccurrence(*case),
    }
    times = race(texture_runners, [(lab_planes(working)[0], regions) for working, regions in cases])
    yield Result.of("co-occurrence", work, times, 10, note)
    runners = {
        "ours": lambda case: region_features(*case),
        "NumPy, SciPy and graycomatrix": lambda case: peers.features(*case),
    }
    yield Result.of("all region features", work, race(runners, cases), 2, note)


def _agreement(ones: Iterable[Ints], others: Iterable[Ints]) -> float:
    scores = [adjusted_rand_score(a.ravel(), b.ravel()) for a, b in zip(ones, others, strict=True)]
    return float(np.mean(scores))
