"""Which photos are labelled, for which classes, and in which order."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from ....db.queries import labelling
from ....db.queries.catalogue import datasets
from ....db.queries.planning import class_photo_counts
from ....engine.masks.legend import DEFAULT_CLASSES, class_name, is_class
from ....engine.workflows.label.aids import MOST_RANKED, least_certain
from ..cache import current_workspace, read
from ..runs.choice import generated_notice
from ..widgets.controls import select, select_many
from ..widgets.empty import stop_without_photos

_ORDERS = {
    "todo": "Unfinished, at random",
    "doubt": "Unfinished, least certain first",
    "all": "All, at random",
}


@dataclass
class Queue:
    """A labeller's photos. The order stays fixed while they work, so that Previous leads back."""

    photo_ids: list[int]
    place: int = 0

    def move(self, step: int) -> None:
        """Go on or back; one past the end means that all have been seen."""
        self.place = min(max(self.place + step, 0), len(self.photo_ids))


def pick_datasets() -> list[int]:
    """Draw the choice of a data set, and return the ids of those to label."""
    known = read(datasets)
    real = [own.dataset_id for own in known.values() if own.kind == "imported"]
    options = {"": real} if real else {}
    options |= {
        str(own.dataset_id): [own.dataset_id]
        for own in known.values()
        if own.kind in {"imported", "generated"}
    }
    if not options:
        stop_without_photos()
    names = {str(own.dataset_id): name for name, own in known.items()}
    chosen = select(
        "Data set", "dataset", options, show=lambda key: names.get(key, "All"), width=150
    )
    if options[chosen][0] not in real:
        generated_notice()
    return options[chosen]


def pick_classes(dataset_ids: Sequence[int]) -> list[str]:
    """Draw the choice of the classes to look for, among them new ones."""
    typed = map(class_name, st.query_params.get_all("classes"))
    known = [*DEFAULT_CLASSES, *read(class_photo_counts, dataset_ids), *filter(None, typed)]

    def add() -> None:
        st.query_params["classes"] = [*chosen, class_name(st.session_state["new-class"])]
        st.session_state["new-class"] = ""

    chosen = select_many("Classes", "classes", filter(is_class, known), default=DEFAULT_CLASSES)
    st.text_input("Add a class", key="new-class", on_change=add, max_chars=60, width=130)
    return chosen


def pick_queue(labeller: str, dataset_ids: Sequence[int], classes: Sequence[str]) -> Queue:
    """Draw the choice of an order. A new queue starts at the photo that the address names."""
    order = select(
        "Photos",
        "order",
        _ORDERS,
        show=_ORDERS.__getitem__,
        width=230,
        help=f"The least certain, among the next {MOST_RANKED}, teach a model most. But chosen "
        "photos bias the study, which random ones do not.",
    )
    choices = (labeller, list(dataset_ids), order)
    before, old_classes, queue = st.session_state.get("queue", (None, None, None))
    if (before, old_classes) != (choices, list(classes)):
        unfinished = () if order == "all" else classes
        photo_ids = read(labelling.queue, dataset_ids, unfinished, labeller)
        if order == "doubt":
            with st.spinner("Asking the model"):
                photo_ids = least_certain(current_workspace(), photo_ids, classes)
        asked = st.query_params.get("photo", "")
        if before in (None, choices) and asked.isdecimal() and len(asked) < 10:
            photo_ids = list(dict.fromkeys([int(asked), *photo_ids]))
        queue = Queue(photo_ids)
        st.session_state["queue"] = (choices, list(classes), queue)
    assert isinstance(queue, Queue)
    return queue
