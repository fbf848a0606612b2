"""The detectors' examples from a stored photo."""

import hashlib
import io
from collections.abc import Collection, Mapping
from dataclasses import fields

import numpy as np

from engine.classify.detectors.described import RECIPE, Described
from engine.classify.detectors.examples import BLUISH_CAST, PURE_BLUE_SKY, derive_examples
from engine.workflows.photo_work import PhotoWork


def described_examples(
    facts: Mapping[int, tuple[str, Collection[str]]], seed: int, photo: PhotoWork
) -> Described:
    """Return a photo's examples, cached. `facts` has each photo's digest and tags, by its id."""
    digest, tags = facts[photo.source.photo_id]
    record = photo.source.masks.get("sky")
    tags = [tag for tag in (PURE_BLUE_SKY, BLUISH_CAST) if tag in tags]

    def compute() -> bytes:
        mask = photo.working_mask(record) if record else None
        random = np.random.default_rng([seed, int(digest, 16)])
        examples = derive_examples(photo.pixels, mask, tags, random)
        described, data = Described.joined([Described.of(one) for one in examples]), io.BytesIO()
        for field in fields(Described):
            np.save(data, getattr(described, field.name), allow_pickle=False)
        return data.getvalue()

    recipe = hashlib.sha256(repr((RECIPE, record, tags, seed, digest)).encode()).hexdigest()
    data = io.BytesIO(photo.remember(f"detector examples {recipe}", compute))
    return Described(*(np.load(data) for _ in fields(Described)))
