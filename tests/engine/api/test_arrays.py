"""`segment`, `classify` and `correct`, and the images that they take."""

import io

import numpy as np
import pytest
from PIL import Image
from skimage.segmentation import felzenszwalb
from sklearn.metrics import adjusted_rand_score

import eigenregions as er
from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.photos.read import working_image
from eigenregions.engine.segmenters.table import BUILT_IN, SegmenterSpec
from eigenregions.engine.workflows.apply.correcting import correct_photo


@pytest.fixture
def image(scenes):
    return scenes[0][0][::4, ::4]


def test_segment_works_at_the_images_own_size(image):
    regions = er.segment(image, "felzenszwalb", k=200, min_size=5)
    assert regions.dtype == np.int32
    expected = felzenszwalb(image, scale=200, sigma=0.8, min_size=5)
    assert adjusted_rand_score(regions.ravel(), expected.ravel()) > 0.99


def test_segment_takes_a_function_with_its_keywords(image):
    regions = er.segment(image, lambda pixels, level: pixels[..., 2] > level, level=180)
    assert adjusted_rand_score(regions.ravel(), (image[..., 2] > 180).ravel()) == 1


def test_the_byte_order_of_an_image_plays_no_part(image):
    deep = image.astype(np.uint16) * 256
    assert (er.correct(deep.astype(">u2"), "grey-world") == er.correct(deep, "grey-world")).all()


@pytest.mark.parametrize("call", [er.segment, er.correct, er.classify, er.coverage])
def test_what_cannot_be_read_is_an_input_error(call, image, tmp_path):
    Image.fromarray(image).save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as closed:
        pass
    cut = Image.open(io.BytesIO((tmp_path / "a.png").read_bytes()[:200]))
    for bad in closed, cut, "~draft.png", "a\0b", np.ma.masked_equal([[0.0, 1.0]], 1):
        with pytest.raises(er.InputError):
            call(bad)


def test_a_working_size_gives_a_runs_regions_enlarged(scenes):
    image = scenes[0][0]
    small = SegmenterSpec("kmeans").segment(working_image(image))
    regions = er.segment(image, working_size=(64, 48))
    assert np.array_equal(regions, small.repeat(5, 0).repeat(5, 1))


def test_every_form_of_an_image_gives_the_same_regions(image, tmp_path):
    Image.fromarray(image).save(tmp_path / "a.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(image)).save(tmp_path / "turned.png", exif=exif)
    forms = [
        image / 255,
        image.astype(np.uint16) * 257,
        np.dstack([image, np.full(image.shape[:2], 255, np.uint8)]),
        np.asfortranarray(image),
        Image.fromarray(image),
        Image.open(tmp_path / "turned.png"),
        tmp_path / "turned.png",
        str(tmp_path / "a.png"),
    ]
    for form in forms:
        assert np.array_equal(er.segment(form), er.segment(image))
    assert np.array_equal(er.segment(image[..., 0]), er.segment(image[..., [0, 0, 0]]))


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 2)])
def test_tiny_images_work(shape):
    image = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    for name in BUILT_IN.keys() - {"dino"}:
        assert er.segment(image, name).shape == shape
    assert er.classify(image).maps["sky"].shape == shape
    assert er.correct(image).shape == image.shape


@pytest.mark.parametrize("function", [er.segment, er.classify, er.correct])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.zeros((3, 8, 8), np.uint8), "Move the channels"),
        (np.zeros(8, np.uint8), "shape"),
        (np.zeros((2, 8, 8, 3), np.uint8), "shape"),
        (np.zeros((0, 8, 3), np.uint8), "empty"),
        (np.zeros((8, 8, 3), int), "dtype int64"),
        (np.zeros((8, 8), bool), "dtype bool"),
        (np.full((8, 8, 3), 200.0), "outside 0 to 1"),
        (np.full((8, 8, 3), -0.5), "outside 0 to 1"),
        (np.full((8, 8, 3), np.nan), "NaN"),
        ([[1, 2], [3]], "cannot be read"),
        (None, "not None"),
        ("missing.jpg", r"missing\.jpg"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(function, bad, cause):
    with pytest.raises(er.InputError, match=cause):
        function(bad)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda image: er.segment(image, "means"), "Choose from: kmeans"),
        (lambda image: er.segment(image, 3), "must be a string"),
        (lambda image: er.segment(image, k=0), "k cannot be"),
        (lambda image: er.segment(image, k=None), "k cannot be"),
        (lambda image: er.segment(image, q=1), "no parameter 'q'"),
        (lambda image: er.segment(image, "kmeans:k=3", k=4), "twice"),
        (lambda image: er.segment(image, working_size=64), "pair"),
        (lambda image: er.correct(image, "gray"), "grey-world"),
        (lambda image: er.correct(image, strength=2), "strength"),
        (lambda image: er.correct(image, strength="1"), "strength"),
        (lambda image: er.classify(image, model="missing.npz"), "no model file"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(image, call, cause):
    with pytest.raises(er.InputError, match=cause):
        call(image)


def test_classify_finds_the_sky_of_a_large_image(scenes):
    image, sky = (array.repeat(2, 0).repeat(2, 1) for array in (scenes[0][0], scenes[1]["sky"][0]))
    result = er.classify(image)
    assert result.scores["sky"] > 0.5
    assert np.mean((result.maps["sky"] > 0.5) == sky) > 0.9
    assert "<img" in result._repr_html_()


def test_correct_gives_the_commands_pixels_and_keeps_dtype_and_alpha(image, tmp_path):
    cast = (image * [0.7, 0.85, 1]).astype(np.uint8)
    Image.fromarray(cast).save(path := tmp_path / "cast.png")
    written = correct_photo(path.read_bytes(), path.name, METHODS["grey-world"]).content
    (tmp_path / "out.png").write_bytes(written)
    expected, before = np.asarray(Image.open(tmp_path / "out.png")), cast.copy()
    assert not np.array_equal(expected, cast)
    assert np.array_equal(er.correct(cast, "grey-world"), expected)
    assert np.array_equal(er.correct(path, "grey-world"), expected)
    assert np.array_equal(cast, before)
    for form, scale in (cast / 255, 255), (cast.astype(np.uint16) * 257, 1 / 257):
        corrected = er.correct(form, "grey-world")
        assert corrected.dtype == form.dtype
        assert np.abs(corrected * scale - expected).max() < 1.5
    alpha = np.full(cast.shape[:2], 255, np.uint8)
    with_alpha = er.correct(np.dstack([cast, alpha]), "grey-world")
    assert np.array_equal(with_alpha, np.dstack([expected, alpha]))
    assert np.array_equal(er.correct(cast[..., 0]), cast[..., 0])
