import hashlib
import io

import numpy as np
import pytest
from PIL import Image

from eigenregions.db.queries import catalogue, groups
from eigenregions.db.workspace import Workspace
from eigenregions.engine.photos.copies import copy_groups, signature
from eigenregions.engine.scenes.scene import scene
from eigenregions.engine.workflows.data.grouping import group_photos
from tests.engine.workflows.data.helpers import query


@pytest.fixture(scope="module")
def photos():
    return [scene(number)[0] for number in range(0, 48, 2)]


def found(pictures):
    rows = [np.frombuffer(signature(np.ascontiguousarray(each)), np.uint8) for each in pictures]
    return copy_groups(np.array(rows)).tolist()


def re_encoded(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=50)
    return np.asarray(Image.open(file))


def halved(pixels):
    return np.asarray(Image.fromarray(pixels).reduce(2))


def a_moment_later(pixels):
    return (pixels[2:, 5:] * 0.93).astype(np.uint8)


@pytest.mark.parametrize("change", [re_encoded, halved, a_moment_later])
def test_copies_join_their_originals_and_nothing_else(photos, change):
    assert found([*photos, *map(change, photos)]) == [*range(len(photos))] * 2


def test_plain_sky_over_ground_makes_no_chain():
    random = np.random.default_rng(0)
    rows, columns = np.mgrid[:96, :128]
    pictures = []
    for _ in range(300):
        above = rows < random.uniform(40, 56) + random.normal(0, 0.03) * columns
        colours = np.where(above[..., None], (90, 140, 220), (70, 120, 50)) + random.normal(0, 4, 3)
        pictures.append((colours + random.normal(0, 4, (96, 128, 1))).astype(np.uint8))
    assert np.bincount(found(pictures)).max() <= 2


def test_a_long_burst_is_one_group(photos):
    assert set(found(photos[0][:, n % 4 :] for n in range(500))) == {0}


def add(workspace, pictures):
    new = [
        catalogue.NewPhoto(hashlib.sha256(p.tobytes()).hexdigest(), "key", 4, 3, 1, signature(p))
        for p in pictures
    ]
    with workspace.write() as cursor:
        catalogue.add_photos(cursor, new)
    group_photos(workspace)
    rows = query(workspace, "SELECT digest, photo_group, held_out FROM photos")
    return {digest: (group, held_out) for digest, group, held_out in rows}


def test_groups_ignore_the_order_of_import_and_copies_inherit_the_test_split(photos, tmp_path):
    copies = [halved(photo) for photo in photos]
    endings = []
    for number, (first, second) in enumerate([(photos, copies), (copies, photos)]):
        workspace = Workspace(tmp_path / str(number))
        before, after = add(workspace, first), add(workspace, second)
        assert {held_out for _, held_out in before.values()} == {True, False}
        assert all(after[digest][1] == held_out for digest, (_, held_out) in before.items())
        assert len(set(after.values())) == len(photos)
        endings.append({digest: group for digest, (group, _) in after.items()})
    assert endings[0] == endings[1]


def test_training_loses_a_photo_whose_group_meets_the_test_split(workspace):
    held, free, also_free = "a0000", "bffff", "cffff"
    digests = [held, free, also_free]
    with workspace.write() as cursor:
        catalogue.add_photos(cursor, [catalogue.NewPhoto(d, "key", 4, 3, 1, b"") for d in digests])
        ids = catalogue.photo_ids(cursor, digests)
        catalogue.add_members(cursor, 1, [(ids[digest], digest, digest) for digest in digests])
        assert groups.training_photo_ids(cursor) == []
        groups.set_copy_groups(cursor, dict(zip(digests, digests, strict=True)))
        groups.set_groups(cursor, {})

    def split():
        with workspace.read() as cursor:
            return groups.training_photo_ids(cursor), groups.held_out_photo_ids(cursor)

    def regrouped(change, argument):
        with workspace.write() as cursor:
            result = change(cursor, argument)
        group_photos(workspace)
        return result

    apart = [ids[free], ids[also_free]], [ids[held]]
    assert split() == apart
    first = regrouped(groups.add_join, [ids[held], ids[free]])
    assert split() == ([ids[also_free]], [ids[held]])
    second = regrouped(groups.add_join, [ids[free], ids[also_free]])
    assert split() == ([], [ids[held]])
    regrouped(groups.delete_join, first)
    assert split() == apart
    assert query(workspace, "SELECT photo_group FROM photos ORDER BY digest") == [
        (held,), (free,), (free,),
    ]  # fmt: skip
    with workspace.read() as cursor:
        assert groups.joins(cursor) == {second: sorted([ids[free], ids[also_free]])}
