import numpy as np
import pytest
from PIL import Image
from skimage import data

from eigenregions.engine.photos.read import read_photo, working_image
from eigenregions.engine.segmenters.table import SEGMENTERS, SegmenterSpec


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos/inner").mkdir(parents=True)
    for name in ("a.jpg", "a.png", "inner/b.jpg"):
        Image.fromarray(data.coffee()[::2, ::2]).save(tmp_path / "photos" / name)
    return tmp_path / "photos"


def test_a_batch_mirrors_its_folder_and_goes_on_past_a_bad_file(cli, photos, tmp_path):
    (photos / "0-broken.jpg").write_text("no photo")
    out = tmp_path / "out"
    done = cli("segment", photos, "--segmenter", "kmeans:k=5", "--out", out, check=False)
    assert done.returncode == 1
    assert "0-broken.jpg" in done.stderr
    written = {path.relative_to(out).as_posix() for path in out.rglob("*.png")}
    assert written == {"a.png", "a-2.png", "inner/b.png"}
    working = working_image(read_photo(photos / "inner/b.jpg").pixels)
    expected = SegmenterSpec.parse("kmeans:k=5").segment(working)
    assert np.array_equal(Image.open(out / "inner/b.png"), expected)


def test_numbers_above_255_are_kept(cli, photos, tmp_path):
    options = "--segmenter=grid:columns=40,rows=30", "--size=40x30", "--out", tmp_path
    cli("segment", photos / "a.jpg", *options)
    assert np.array_equal(Image.open(tmp_path / "a.png"), np.arange(1200).reshape(30, 40))


def test_more_regions_than_a_png_can_number_are_refused(cli, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(300, 300, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    options = "--segmenter=felzenszwalb:k=1,sigma=0,min_size=1", "--size=300x300"
    done = cli("segment", tmp_path / "noise.png", *options, "--out", tmp_path / "out", check=False)
    assert "65,536" in done.stderr
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("option", "cause"), [("--segmenter=kmeans:k=0", "from 1 to 64"), ("--size=9999x48", "512")]
)
def test_bad_options_are_refused_before_anything_is_written(cli, photos, tmp_path, option, cause):
    done = cli("segment", photos, option, "--out", tmp_path / "out", check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_list_shows_every_parameter(cli):
    listed = cli("segment", "--list").stdout
    for segmenter in SEGMENTERS.values():
        assert all(f"{parameter}: {parameter.help}" in listed for parameter in segmenter.parameters)
