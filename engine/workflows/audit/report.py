"""An audit in a report."""

from collections.abc import Iterator
from contextlib import suppress

from ....db.queries import audits
from ....db.workspace import Workspace
from ...errors import InputError
from ...figures.audit.sections import audit_section
from ...figures.report import Photos, Section
from ...photos.write import encode_jpeg
from .pictures import mask_panels
from .shifting import compare_sides

_PICTURED = 6


def audit_sections(workspace: Workspace, *, with_photos: bool) -> Iterator[Section]:
    """Yield a section for each audited data set.

    It has the suspect masks, the leaks, and the shift from ``train`` to each other split.
    """
    with workspace.read() as cursor:
        records = list(audits.audits(cursor).values())
    for record in records:
        ids = [record.dataset_id]
        with workspace.read() as cursor:
            suspects, leaks = audits.suspects(cursor, ids), audits.leaks(cursor, ids)
            splits = [f"tag:{name}" for name in audits.splits(cursor, record.dataset_id)]
        shifts = []
        for other in splits[1:]:
            with suppress(InputError):  # such as a split whose masks are all left out
                shifts.append(compare_sides(workspace, splits[0], other, [record.dataset]))
        pictures: Photos | None = None
        if with_photos:
            worst = suspects[suspects["suspect"]][:_PICTURED]
            pictures = [
                (f"{row['photo']}: {panel.title.lower()}", encode_jpeg(panel.pixels, 82))
                for row in worst.to_dict("records")
                for panel in mask_panels(workspace, row["photo_id"], row["mask_id"])[0]
                if panel.pixels is not None
            ]
        yield audit_section(vars(record), suspects, leaks, shifts, pictures)
