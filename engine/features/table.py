"""The feature extractors by name. Model files name theirs, and are checked against this table."""

from ..correct.learned.cues import CUES
from .classic import CLASSIC
from .dinov2 import DINOV2
from .light import LIGHT
from .photo import GLOBAL
from .pixel import PIXEL
from .region import REGION
from .sky import SKY

EXTRACTORS = {
    extractor.name: extractor
    for extractor in (CLASSIC, DINOV2, PIXEL, REGION, GLOBAL, LIGHT, SKY, CUES)
}
