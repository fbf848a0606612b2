"""What the readers of drawn shapes share."""

from collections.abc import Sequence

from ..choices import Unannotated
from ..dataset import GIVEN, Found, some
from ..detect.folder import Folder

ONLY_BOXES = "holds only boxes, which are no masks"
HAS_SCORES = "holds predictions, with scores; --masks reads it as the truth"


def keeps_unannotated(
    folder: Folder,
    found: Found,
    source: str,
    photos: Sequence[str],
    usual: Unannotated,
    tool: str | None = None,
) -> bool:
    """Decide whether `photos`, which `source` lists without shapes, get an empty mask.

    They do as `usual` says for the format or the exporting `tool`, unless the user has chosen.
    """
    choice = folder.choices.unannotated or usual
    if photos:
        reason = f"{tool} also lists what nobody has labelled" if tool else "the format says so"
        found.decide("unannotated", choice, GIVEN if folder.choices.unannotated else reason)
    if photos and not folder.choices.unannotated:
        advice = {
            "empty": "are free of every class. If nobody looked, give --unannotated unlabelled",
            "unlabelled": "get no mask. If they are free of every class, give --unannotated empty",
        }
        found.notes.append(f"{source}: has no shapes for {some(photos, 3)}. They {advice[choice]}.")
    return choice == "empty"
