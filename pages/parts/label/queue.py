"""Who labels, which photos, for which classes, and in which order."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import streamlit as st

from ....db.queries import labelling
from ....db.queries.catalogue import datasets, real_datasets
from ....db.queries.planning import class_photo_counts
from ....engine.arrays import Ints, Pixels
from ....engine.masks.legend import DEFAULT_CLASSES, class_name, is_class
from ....engine.masks.mask import Mask
from ....engine.workflows.label.aids import MOST_RANKED, least_certain
from ....engine.workflows.label.labelling import Labeller
from ..cache import current_workspace, read
from ..navigation import visit_number
from ..runs.choice import generated_notice
from ..widgets.controls import select, select_many, text
from ..widgets.empty import stop_without_photos

NAME_COOKIE = "eigenregions-labeller"
"""Where the canvas leaves the labeller's name, for this browser's next visit."""

_ORDERS = {
    "todo": "Unfinished, at random",
    "doubt": "Unfinished, least certain first",
    "all": "All, at random",
}


@dataclass(frozen=True, eq=False)
class OpenPhoto:
    """A photo with one labeller's labels, as `Labeller.open` returns them."""

    labeller: Labeller
    subject: labelling.Subject
    pixels: Pixels
    labels: Mask


@dataclass
class Queue:
    """A labeller's photos. The order stays fixed while they work, so that Previous leads back."""

    photo_ids: list[int]
    place: int = 0
    suggestion: tuple[Ints, str] | None = None
    """The `draft` that the present photo started from. It must not follow the strokes."""

    def move(self, step: int) -> None:
        """Go on or back; one past the end means that all have been seen."""
        if step:
            self.place = min(max(self.place + step, 0), len(self.photo_ids))
            self.suggestion = None

    def turn_to(self, photo_id: int) -> None:
        """Make a photo the present one. The others keep their order."""
        if self.photo_ids[self.place : self.place + 1] != [photo_id]:
            if photo_id in self.photo_ids:
                self.place -= self.photo_ids.index(photo_id) < self.place
                self.photo_ids.remove(photo_id)
            self.photo_ids.insert(self.place, photo_id)
            self.suggestion = None


def pick_datasets() -> list[int]:
    """Draw the choice of a data set, and return the ids of those to label."""
    real = read(real_datasets)
    generated = [dataset for dataset in read(datasets).values() if dataset.kind == "generated"]
    names = {str(dataset.dataset_id): dataset.name for dataset in (*real, *generated)}
    if not names:
        stop_without_photos()
    options = ["", *names] if real else names
    chosen = select(
        "Data set", "dataset", options, show=lambda id_: names.get(id_, "All"), width=150
    )
    if any(str(dataset.dataset_id) == chosen for dataset in generated):
        generated_notice()
    return [int(chosen)] if chosen else [dataset.dataset_id for dataset in real]


def pick_labeller() -> Labeller:
    """Draw the box for a name. It starts with the one that this browser used last."""
    last = st.session_state.get("labeller")
    if "labeller" not in st.query_params:
        from_cookie = unquote(st.context.cookies.get(NAME_COOKIE, ""))
        st.query_params["labeller"] = from_cookie if last is None else last
    name = text("Your name", "labeller", width=130, help="Each name keeps labels of its own.")
    labeller = Labeller(current_workspace(), name)
    if last not in (None, labeller.name) and read(labelling.labeller_record, labeller.name).classes:
        st.query_params.pop("classes", None)  # those were the last person's
    st.session_state["labeller"] = labeller.name
    return labeller


def pick_classes(labeller: Labeller, dataset_ids: Sequence[int]) -> list[str]:
    """Draw the choice of the classes to look for, among them new ones. It is kept for next time."""
    last = read(labelling.labeller_record, labeller.name).classes or list(DEFAULT_CLASSES)
    typed = filter(None, map(class_name, st.query_params.get_all("classes")))
    known = [*DEFAULT_CLASSES, *last, *read(class_photo_counts, dataset_ids), *typed]

    def add() -> None:
        st.query_params["classes"] = [*chosen, class_name(st.session_state["new-class"])]
        st.session_state["new-class"] = ""

    chosen = select_many("Classes", "classes", filter(is_class, known), default=last)
    st.text_input("Add a class", key="new-class", on_change=add, max_chars=60, width=130)
    if chosen and chosen != last:
        labeller.keep_classes(chosen)
    return chosen


def pick_queue(labeller: str, dataset_ids: Sequence[int], classes: Sequence[str]) -> Queue:
    """Draw the choice of an order. Each visit starts at the photo that the address names."""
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
    follow_address = st.session_state.get("queue visit") != visit_number()
    if (before, old_classes) != (choices, list(classes)):
        unfinished = () if order == "all" else classes
        photo_ids = read(labelling.queue, dataset_ids, unfinished, labeller)
        if order == "doubt":
            with st.spinner("Asking the model"):
                photo_ids = least_certain(current_workspace(), photo_ids, classes)
        queue = Queue(list(photo_ids))
        follow_address |= before == choices  # other classes are looked for on the same photo
    assert isinstance(queue, Queue)
    asked = st.query_params.get("photo", "")
    if follow_address and asked.isdecimal() and len(asked) < 10:
        queue.turn_to(int(asked))
    st.session_state["queue"] = (choices, list(classes), queue)
    st.session_state["queue visit"] = visit_number()
    return queue
