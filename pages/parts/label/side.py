"""Beside the photo: its tags, its history, and whether each class has enough photos."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from ....db.queries import tags
from ....db.queries.labelling import revisions
from ....db.workspace import Workspace
from ....engine.masks.legend import class_name
from ....engine.names import BLUISH_CAST, PURE_BLUE_SKY
from ....engine.text import counted
from ....engine.workflows.label.aids import ESTIMATE_FROM, finished_masks, photos_wanted
from ....engine.workflows.label.labelling import Labeller
from ..cache import cached, current_workspace, read
from ..widgets.actions import action
from ..widgets.text import bold, plain

_USUAL_TAGS = (PURE_BLUE_SKY, BLUISH_CAST)
_MOST_REVISIONS = 50


def tag_box(photo_id: int) -> None:
    """Let the labeller tag the whole photo."""
    stored, key = read(tags.photo_tags, photo_id), f"tags-{photo_id}"

    def store() -> None:
        wanted = set(filter(None, map(class_name, st.session_state[key])))
        with current_workspace().write() as cursor:
            tags.add_tags(cursor, [photo_id], wanted.difference(stored))
            for tag in set(stored) - wanted:
                tags.remove_tag(cursor, photo_id, tag)

    st.session_state[key] = stored
    st.multiselect(
        "Tags",
        dict.fromkeys([*_USUAL_TAGS, *read(tags.tag_counts)]),
        key=key,
        on_change=store,
        accept_new_options=True,
        placeholder="Choose or type",
        help="Tags narrow runs and break results down. The first two train the detectors.",
    )


def history(labeller: Labeller, photo_id: int) -> None:
    """List the revisions of a photo's labels, each with a button that brings it back."""
    found = read(revisions, photo_id, _MOST_REVISIONS)
    with st.popover("History", icon=":material/history:", disabled=not found, width="stretch"):
        for revision in found:
            marked = ", ".join(revision.marked) or "nothing"
            finished = ", ".join(revision.looked_for) or "nothing"
            when = f"{revision.created:%d %b %H:%M:%S}"
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.caption(
                    plain(f"{when}, {revision.dataset}: marks {marked}; finished {finished}")
                )
                restore = partial(labeller.restore, photo_id, revision.mask_id)
                action("Restore", restore, key=f"restore-{revision.mask_id}")


def enough_photos(classes: Sequence[str], dataset_ids: Sequence[int]) -> None:
    """Say, for each class, how many photos show it and how many it needs."""
    for name in classes:
        count = len(read(finished_masks, name, dataset_ids))
        wanted = None
        if count >= ESTIMATE_FROM:
            with st.spinner("Estimating how many photos are needed"):
                wanted = cached(_photos_wanted, current_workspace(), name, dataset_ids, count // 10)
        if count < ESTIMATE_FROM:
            verdict = f"too few; an estimate needs {ESTIMATE_FROM}"
        elif wanted is None:
            verdict = "not enough to tell how many it needs"
        else:
            verdict = "enough" if count >= wanted else f"about {wanted - count:,} more are needed"
        done = min(1.0, count / (wanted or max(ESTIMATE_FROM, 4 * count)))
        st.progress(done, f"{bold(name)}: {counted(count, 'photo')}, {verdict}")


def _photos_wanted(
    workspace: Workspace, name: str, dataset_ids: Sequence[int], tens: int
) -> int | None:
    """Estimate the photos needed. `tens` is in the cache's key, to renew that every ten photos."""
    return photos_wanted(workspace, name, dataset_ids)
