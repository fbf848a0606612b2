import hashlib

from eigenregions.engine.scenes.scene import scene


def test_scenes_are_the_same_on_every_processor():
    """The digest was checked with and without AVX2 and AVX-512 in NumPy, OpenCV and BLAS."""
    digest = hashlib.sha256()
    for number in range(18):
        pixels, mask = scene(number)
        digest.update(pixels.tobytes() + mask.values.astype("u1").tobytes())
    assert digest.hexdigest() == "1f086bbc99f11bc66dc8f78a62faa4b2ed808a441ca88c8a4b1348fc4b1ca98d"
