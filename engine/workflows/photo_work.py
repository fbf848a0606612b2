"""Map a task over stored photos: in parallel, and cached by content and settings.

`map_photos` is the way to do so, and `map_photo_batches` its form for tasks that join the results
of several photos. A task sees each photo as a `PhotoWork`.
"""

import hashlib
import struct
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...db.cache import Key
from ...db.queries.masks import MaskRecord
from ...db.workspace import Workspace
from ..arrays import Pixels, Regions, SizeWH, Truth
from ..errors import InputError
from ..features.dinov2 import (
    DEFAULT_OPTIONS,
    Dinov2Options,
    PatchFeatures,
    dinov2_features,
    load_dinov2,
)
from ..features.region import FEATURE_NAMES, REGION, region_features
from ..masks.colours import ColourRule
from ..masks.encoding import encode_values
from ..masks.legend import UNKNOWN
from ..masks.mask import Mask
from ..names import HUMAN
from ..photos.read import WORKING_SIZE_WH, decode_photo, working_image
from ..runtime.progress import Progress, silent
from ..runtime.stopwatch import Stopwatch
from ..runtime.workers import Workers, chunks, lazy
from ..segmenters.labels import renumber
from ..segmenters.table import SEGMENTERS, SegmenterSpec
from .photo_sources import PhotoSource, mask_of

_WORKING = "working"
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A photo's regions, their features, and the time that segmenting took (NaN if imported)."""

    regions: Regions
    features: NDArray[np.float32]
    milliseconds: float

    def encode(self) -> bytes:
        """Return the bytes that the cache keeps."""
        head = struct.pack("<dI", self.milliseconds, len(self.features))
        narrow = self.regions.astype(np.min_scalar_type(len(self.features) - 1))
        return head + self.features.tobytes() + zlib.compress(narrow.tobytes(), 1)

    @classmethod
    def decode(cls, data: bytes, size_wh: SizeWH) -> "Segmentation":
        """Undo `encode`."""
        milliseconds, count = struct.unpack_from("<dI", data)
        features = np.frombuffer(data, np.float32, count * len(FEATURE_NAMES), offset=12)
        packed = zlib.decompress(data[12 + features.nbytes :])
        regions = np.frombuffer(packed, np.min_scalar_type(count - 1)).astype(np.int32)
        return cls(regions.reshape(size_wh[::-1]), features.reshape(count, -1), milliseconds)


@dataclass(eq=False)
class PhotoWork:
    """One photo at a working size. It carries its files, so it can go to another machine."""

    source: PhotoSource
    size_wh: SizeWH
    colours: Mapping[str, str]
    files: Mapping[str, bytes]
    cached: Mapping[Key, bytes]
    pretrained_options: Collection[Dinov2Options] = ()
    fresh: dict[Key, bytes] = field(default_factory=dict)
    _working_masks: dict[MaskRecord, Mask] = field(default_factory=dict)
    _plugin_versions: Mapping[str, int] = field(default_factory=SEGMENTERS.loaded_versions)
    """Those of the process that opened the photo. Another one loads the plug-ins for itself."""

    @lazy
    def pixels(self) -> Pixels:
        """The stored photo, at most 480 pixels long."""
        return decode_photo(self.files[self.source.picture], self.source.picture).pixels

    @lazy
    def working(self) -> Pixels:
        """The working image."""
        data = self.remember(_WORKING, lambda: working_image(self.pixels, self.size_wh).tobytes())
        return np.frombuffer(bytearray(data), np.uint8).reshape(*self.size_wh[::-1], 3)

    def full_mask(self, record: MaskRecord) -> Mask:
        """Return one of the source's masks or maps at its full size."""
        return mask_of(record, self.files[str(record.picture)])

    def working_mask(self, record: MaskRecord) -> Mask:
        """Return one of the source's masks or maps at the working size."""
        if record not in self._working_masks:
            data = self.remember(
                _mask_recipe(record),
                lambda: encode_values(self.full_mask(record).resized(self.size_wh).values),
                record.picture,
            )
            self._working_masks[record] = mask_of(record, data)
        return self._working_masks[record]

    def truth(self, name: str) -> Truth:
        """Return yes, no or unknown for the class `name` at each working pixel."""
        if name not in self.source.masks:
            return np.full(self.size_wh[::-1], UNKNOWN, np.int8)
        truth = self.working_mask(self.source.masks[name]).truth(name)
        if name in self.colours:
            return ColourRule.parse(self.colours[name]).narrow(truth, self.working)
        return truth

    def segmentation(self, segmenter: str) -> Segmentation:
        """Return the regions of a segmenter's spec, an imported segmenter, or ``human``."""
        if segmenter == HUMAN or segmenter in self.source.maps:
            masks = (
                self.source.masks.values() if segmenter == HUMAN else [self.source.maps[segmenter]]
            )
            records = list(dict.fromkeys(masks))
            recipe = _digest(repr([(record.picture, record.legend) for record in records]))
            segment = partial(self._drawn_regions, records)
        else:
            spec = SegmenterSpec.parse(segmenter)
            if spec.version != self._plugin_versions.get(spec.name, spec.version):
                raise InputError(
                    f"A worker has another version of the plug-in {spec.name!r}. After an edit, "
                    "restart Python; on a cluster, install the same version on every worker."
                )
            recipe, segment = f"{spec} v{spec.version}", partial(self._computed_regions, spec)

        def compute() -> bytes:
            regions, milliseconds = segment()
            features = region_features(self.working, regions)
            return Segmentation(regions, features, milliseconds).encode()

        data = self.remember(f"regions {recipe} features v{REGION.version}", compute)
        return Segmentation.decode(data, self.size_wh)

    def pretrained(self, options: Dinov2Options = DEFAULT_OPTIONS) -> PatchFeatures:
        """Return the photo's pretrained features. They are the same at any working size.

        The caller of `map_photos` must have named `options` in its argument `pretrained`.
        """
        if options not in self.pretrained_options:
            raise LookupError(f"open the photo with pretrained=[{options!r}]")
        key = _pretrained_key(self.source, options)
        data = self._cached(key, lambda: dinov2_features(self.pixels, options).encode())
        return PatchFeatures.decode(data)

    def remember(
        self, recipe: str, compute: Callable[[], bytes], picture: str | None = None
    ) -> bytes:
        """Return what `compute` gives, from the cache if it can.

        `recipe` must name all that the value depends on, besides the photo and the working size.
        """
        key = (picture or self.source.picture, _prefix(self.size_wh) + recipe)
        return self._cached(key, compute)

    def _cached(self, key: Key, compute: Callable[[], bytes]) -> bytes:
        if key not in self.cached and key not in self.fresh:
            self.fresh[key] = compute()
        return self.cached[key] if key in self.cached else self.fresh[key]

    def _computed_regions(self, spec: SegmenterSpec) -> tuple[Regions, float]:
        """Segment the photo. The time includes that of its features, even if they were cached."""
        working, earlier = self.working, 0.0
        photo: Pixels | PatchFeatures | None = None
        if spec.pretrained and DEFAULT_OPTIONS in self.pretrained_options:
            photo = self.pretrained()
            earlier = photo.milliseconds
        elif spec.pretrained:
            photo = self.pixels
        stopwatch = Stopwatch()
        return spec.segment(working, photo), earlier + stopwatch.milliseconds()

    def _drawn_regions(self, records: Sequence[MaskRecord]) -> tuple[Regions, float]:
        """Lay masks over each other: a region is where each of them has one value."""
        regions = np.zeros(self.size_wh[::-1], np.int32)
        for mask in map(self.working_mask, records):
            regions = renumber(regions * np.int32(len(mask.present)) + mask.regions)
        return regions, np.nan


def working_entries(
    picture: str, pixels: Pixels, masks: Mapping[MaskRecord, Mask]
) -> dict[Key, bytes]:
    """Return the cache entries that spare `PhotoWork`, at the default size, from decoding these."""
    prefix = _prefix(WORKING_SIZE_WH)
    entries = {(picture, prefix + _WORKING): working_image(pixels).tobytes()}
    for record, mask in masks.items():
        key = (str(record.picture), prefix + _mask_recipe(record))
        entries[key] = encode_values(mask.resized(WORKING_SIZE_WH).values)
    return entries


def pretrained_for(segmenters: Iterable[str], source: PhotoSource) -> list[Dinov2Options]:
    """Return the argument `pretrained` for segmenting photos like `source` with `segmenters`."""
    specs = (SegmenterSpec.parse(name) for name in segmenters if name not in source.maps)
    return [DEFAULT_OPTIONS] if any(spec.pretrained for spec in specs) else []


def open_photos(
    workspace: Workspace,
    sources: Sequence[PhotoSource],
    size_wh: SizeWH = WORKING_SIZE_WH,
    colours: Mapping[str, str] | None = None,
    pretrained: Collection[Dinov2Options] = (),
) -> list[PhotoWork]:
    """Read a few photos, with their masks and cached results. Arguments are as in `map_photos`."""
    cached = workspace.cache.get({key for s in sources for key in s.pictures}, _prefix(size_wh))
    for options in pretrained:
        cached |= workspace.cache.get_exactly(_pretrained_key(s, options) for s in sources)
    photos = []
    for source in sources:
        files = {key: workspace.pictures.get(key) for key in source.pictures}
        photos.append(PhotoWork(source, size_wh, colours or {}, files, cached, pretrained))
    return photos


def map_photos(
    workspace: Workspace,
    workers: Workers,
    task: Callable[..., Result],
    sources: Sequence[PhotoSource],
    *arguments: Iterable[Any],
    size_wh: SizeWH = WORKING_SIZE_WH,
    colours: Mapping[str, str] | None = None,
    pretrained: Collection[Dinov2Options] = (),
    batch_size: int = 16,
    progress: Progress = silent,
    stage: str = "Reading photos",
) -> Iterator[Result]:
    """Yield ``task(photo)`` for each stored photo, in order, computed by `workers`.

    Photos are read only a little ahead of the results, so memory does not grow with their number.
    What a task computes through `PhotoWork` is added to the workspace's cache.

    Parameters
    ----------
    task
        A module-level function, or a `functools.partial` of one: it may run in another process,
        so it must pickle. It travels with every batch, so keep it and its result small.
    sources
        The photos, from `photo_sources`.
    *arguments
        As for `map`: each has an item for every photo, which `task` gets after that photo.
    size_wh
        The working size, in pixels.
    colours
        A colour rule for each class whose masks are to be narrowed by colour.
    pretrained
        The pretrained features that `task` gets from `PhotoWork.pretrained`. Only these are read
        from the cache. If a photo lacks them, the weights are fetched before the first task.
    batch_size
        The most photos that a worker gets at once.
    progress, stage
        ``progress(stage, photos done, photos in all)`` is called at the start and for each batch.
    """
    fetch_weights(workspace, sources, pretrained, progress)
    size = max(1, min(batch_size, len(sources) // workers.count))
    results = map_photo_batches(
        workspace,
        workers,
        partial(_each_photo, task),
        chunks(sources, size),
        *(chunks(list(items), size) for items in arguments),
        size_wh=size_wh,
        colours=colours,
        pretrained=pretrained,
    )
    progress(stage, done := 0, len(sources))
    for batch in results:
        progress(stage, done := done + len(batch), len(sources))
        yield from batch


def map_photo_batches(
    workspace: Workspace,
    workers: Workers,
    task: Callable[..., Result],
    batches: Iterable[Sequence[PhotoSource]],
    *arguments: Iterable[Any],
    size_wh: SizeWH = WORKING_SIZE_WH,
    colours: Mapping[str, str] | None = None,
    pretrained: Collection[Dinov2Options] = (),
) -> Iterator[Result]:
    """Yield ``task(photos)`` for each batch: `map_photos` for tasks that sum or join results.

    Each of `arguments` has an item for every batch. With `pretrained`, call `fetch_weights` first
    to show the download of the weights.
    """
    opened = (open_photos(workspace, batch, size_wh, colours, pretrained) for batch in batches)
    for result, fresh in workers.map(partial(_with_fresh, task), opened, *arguments):
        if fresh:
            workspace.cache.put(fresh)
        yield result


def fetch_weights(
    workspace: Workspace,
    sources: Sequence[PhotoSource],
    pretrained: Collection[Dinov2Options],
    progress: Progress = silent,
) -> None:
    """Load the pretrained weights, unless the cache has these features of every photo."""
    if not workspace.cache.has_all(_pretrained_key(s, o) for o in pretrained for s in sources):
        load_dinov2(progress)


def _each_photo(
    task: Callable[..., Result], batch: list[PhotoWork], *arguments: Iterable[Any]
) -> list[Result]:
    return [task(*items) for items in zip(batch, *arguments, strict=True)]


def _with_fresh(
    task: Callable[..., Result], batch: list[PhotoWork], *arguments: Any
) -> tuple[Result, dict[Key, bytes]]:
    result = task(batch, *arguments)
    return result, {key: data for photo in batch for key, data in photo.fresh.items()}


def _pretrained_key(source: PhotoSource, options: Dinov2Options) -> Key:
    """Its recipe starts with no working size, so other tasks never load these large entries."""
    return source.picture, str(options)


def _prefix(size_wh: SizeWH) -> str:
    return "{}x{} ".format(*size_wh)


def _mask_recipe(record: MaskRecord) -> str:
    return f"mask {_digest(record.legend)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
