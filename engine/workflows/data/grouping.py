"""Gathering a workspace's photos into groups of near-copies."""

import numpy as np
from filelock import FileLock

from ....db.queries import groups
from ....db.workspace import Workspace
from ...photos.copies import copy_groups


def group_photos(workspace: Workspace) -> None:
    """Give every photo its group and its place in or out of the test share, if any lacks them.

    The groups are found afresh from all the photos, so the order of import plays no part.
    """
    with FileLock(workspace.folder / "grouping.lock"):
        with workspace.read() as cursor:
            if not groups.any_ungrouped(cursor):
                return
            signatures = groups.signatures(cursor)
        digests = list(signatures)
        rows = np.frombuffer(b"".join(signatures.values()), np.uint8).reshape(len(digests), -1)
        names = [digests[first] for first in copy_groups(rows)]
        with workspace.write() as cursor:
            groups.set_groups(cursor, digests, names)
