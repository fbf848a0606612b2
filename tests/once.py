"""Pure work that hundreds of tests repeat is done once in a process, and then copied."""

import json
import shutil
from copy import deepcopy
from functools import cache

import vl_convert

from eigenregions.db.connection import Database
from eigenregions.engine.scenes import scene

_painted = cache(scene.scene)


def migrate_once(patch, folder):
    """A new database starts as a copy of one that is migrated now."""
    first, connect = Database(folder / "workspace.duckdb"), Database._connect
    with first.read():
        pass

    def connect_to_copy(database):
        if not database.path.exists():
            shutil.copy(first.path, database.path)
        return connect(database)

    patch.setattr(Database, "_connect", connect_to_copy)


def paint_once(patch):
    """`write_scenes` paints each scene once. A test that imports `scene` paints it anew."""
    patch.setattr(scene, "scene", _painted_copy)


def _painted_copy(number, seed=0):
    return deepcopy(_painted(number, seed))


def draw_once(patch):
    """Vega draws each distinct chart once."""
    drawn, draw = {}, vl_convert.vegalite_to_svg

    def draw_or_recall(spec, **options):
        if (key := json.dumps([spec, options])) not in drawn:
            drawn[key] = draw(spec, **options)
        return drawn[key]

    patch.setattr(vl_convert, "vegalite_to_svg", draw_or_recall)
