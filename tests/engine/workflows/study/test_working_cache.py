import numpy as np
from PIL import Image
from skimage import data

from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.photo_work import open_photos
from eigenregions.engine.workflows.study.plan import pinned_sources, queue_run
from eigenregions.engine.workflows.study.settings import Settings


def test_import_caches_just_what_a_run_would_decode(workspace, tmp_path):
    folder, photo = tmp_path / "set", data.coffee()
    for name, picture in ("images/a.jpg", photo), ("masks/a.png", np.uint8(photo[..., 0] > 128)):
        (folder / name).parent.mkdir(parents=True)
        Image.fromarray(picture).save(folder / name)
    (folder / "classes.csv").write_text("value,class\n0,other\n1,sky\n")
    import_paths(workspace, [folder])
    _, sources = pinned_sources(workspace, queue_run(workspace, Settings.checked()))

    (warm,) = open_photos(workspace, sources)
    workspace.cache.forget(sources[0].pictures)
    (cold,) = open_photos(workspace, sources)
    assert np.array_equal(warm.working, cold.working)
    assert np.array_equal(warm.truth("sky"), cold.truth("sky"))
    assert not warm.fresh
    assert cold.fresh == warm.cached
