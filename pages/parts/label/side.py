"""Beside the photo: its tags, its history, and whether each class has enough photos."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import partial

import streamlit as st

from ....db.queries import tags
from ....db.queries.labelling import revisions
from ....db.workspace import Workspace
from ....engine.masks.legend import class_name
from ....engine.names import BLUISH_CAST, PURE_BLUE_SKY
from ....engine.text import counted
from ....engine.workflows.label.aids import ESTIMATE_FROM, finished_counts, photos_wanted
from ....engine.workflows.label.labelling import Labeller
from ..cache import current_workspace, in_background, read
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
    workspace, counts = current_workspace(), read(finished_counts, classes, dataset_ids)
    estimates = {
        name: in_background(_photos_wanted, workspace, name, dataset_ids, count // 10)
        for name, count in counts.items()
        if count >= ESTIMATE_FROM
    }
    waiting = not all(estimate.done() for estimate in estimates.values())
    st.fragment(_progress_bars, run_every=1 if waiting else None)(counts, estimates)


def _progress_bars(counts: Mapping[str, int], estimates: Mapping[str, Future[int | None]]) -> None:
    for name, count in counts.items():
        wanted = None
        if name not in estimates:
            verdict = f"too few; an estimate needs {ESTIMATE_FROM}"
        elif not estimates[name].done():
            verdict = "estimating how many it needs"
        elif (wanted := estimates[name].result()) is None:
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
