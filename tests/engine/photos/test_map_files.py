import pytest
from PIL import Image

from eigenregions.engine.scenes.scene import write_scenes


@pytest.mark.parametrize(
    ("command", "folder"), [(["segment", "--out"], "out"), (["classify", "--maps"], "out/sky")]
)
def test_maps_replace_maps_and_never_a_mask(cli, tmp_path, command, folder):
    photos = write_scenes(tmp_path / "scenes", 2) / "images"
    arguments = [command[0], photos, command[1], tmp_path / "out"]
    cli(*arguments)
    cli(*arguments)
    mask, other = sorted((tmp_path / folder).iterdir())
    Image.open(other).verify()
    Image.new("L", (4, 3), 7).save(mask)
    other.unlink()
    refused = cli(*arguments, check=False)
    assert refused.returncode == 1
    assert str(mask) in refused.stderr
    assert Image.open(mask).size == (4, 3)
    assert other.exists()
    (photos / "a.dng").touch()
    assert "a.dng: camera raw" in cli(*arguments, "--overwrite").stderr
    assert Image.open(mask).size != (4, 3)
