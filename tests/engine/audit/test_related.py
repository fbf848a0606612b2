import cv2
import numpy as np
import pytest

from eigenregions.engine.audit.leaks import (
    COPY,
    CROP,
    MIRROR,
    Keypoints,
    candidate_pairs,
    relation,
)
from eigenregions.engine.photos.copies import signature
from eigenregions.engine.photos.sequences import find_videos


def texture(seed, size_wh=(320, 240)):
    coarse = np.random.default_rng(seed).integers(0, 256, (size_wh[1] // 9, size_wh[0] // 9, 3))
    return cv2.resize(coarse.astype(np.uint8), size_wh, interpolation=cv2.INTER_CUBIC)


def related(first, second):
    keypoints = (Keypoints.of(np.ascontiguousarray(pixels)) for pixels in (first, second))
    return relation(*(Keypoints.decode(each.encode()) for each in keypoints))


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda photo: cv2.resize(photo, (200, 150), interpolation=cv2.INTER_AREA), COPY),
        (lambda photo: photo[20:220, 50:310], CROP),
        (lambda photo: photo[:, ::-1], MIRROR),
        (lambda photo: photo[20:200, :60:-1], MIRROR),
        (lambda photo: texture(1), None),
        (lambda photo: photo * 0, None),
        (lambda photo: photo[:1, :1], None),
    ],
)
def test_each_relation_is_named_either_way_round(change, kind):
    photo = texture(0)
    assert related(photo, change(photo)) == related(change(photo), photo) == kind


def test_a_shared_watermark_is_no_relation():
    first, second = np.full((2, 240, 320, 3), 128, np.uint8)
    first[170:230, 230:310] = second[170:230, 230:310] = cv2.resize(texture(0), (160, 120))[
        :60, :80
    ]
    assert len(Keypoints.of(first).places) > 30
    assert related(first, second) is None


def test_candidates_are_the_alike_across_blocks():
    embeddings = np.random.default_rng(0).normal(size=(700, 384))
    embeddings[650] = 3 * embeddings[2]
    assert candidate_pairs(embeddings).tolist() == [[2, 650]]
    assert candidate_pairs(embeddings[:1]).shape == (0, 2)


def test_numbered_frames_are_a_video_and_numbered_photos_are_not():
    landscape = cv2.resize(texture(0, (200, 45)), (1600, 240))
    frames = [landscape[:, 20 * step : 20 * step + 320] for step in range(20)]
    photos = [*frames, *map(texture, range(20))]
    names = [f"clip2_{n * 5}_left" for n in range(20)] + [f"IMG_{n:04}" for n in range(20)]
    order = np.random.default_rng(0).permutation(40)
    signatures = np.array([np.frombuffer(signature(photos[at]), np.uint8) for at in order])
    [video] = find_videos([names[at] for at in order], signatures)
    assert order[video].tolist() == list(range(20))
