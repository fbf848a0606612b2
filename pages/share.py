"""Share: the report, saved views, and the links that let people in."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from ..db.links import Link, Links, Role, link_address
from ..db.queries.evaluations import all_evaluations
from ..db.queries.runs import all_runs
from ..db.queries.saved_views import SavedView, forget_view, saved_views
from ..engine.workflows.explore.compare import Side
from ..engine.workflows.explore.report import report
from .parts.cache import current_workspace, read
from .parts.navigation import link, page_entry
from .parts.runs.choice import pick_run
from .parts.server.access import is_owner, visitor_link_id
from .parts.server.gate import needs_links
from .parts.widgets.actions import action
from .parts.widgets.controls import paged, select_many, toggle
from .parts.widgets.header import Header, header
from .parts.widgets.sharing import full_address, is_frozen, saved_address, viewer_link_button
from .parts.widgets.text import bold, listed, plain

VIEWS_PER_PAGE = 10


def show() -> None:
    """Draw the page."""
    page = header("How do I show this to someone?")
    views = list(read(saved_views).values())
    page.answer(
        "Send a **report**, which is one file, or a **link** to this dashboard. "
        f"{bold(len(views))} {'view is' if len(views) == 1 else 'views are'} saved."
    )
    _report(page)
    _saved_views(views)
    if is_owner():
        _links(Links(current_workspace()))


def _report(page: Header) -> None:
    st.subheader("Report", anchor=False)
    st.caption("One HTML file that opens offline: a run's findings, settings and data set names.")
    if not any(run.status == "done" for run in read(all_runs)):
        link("runs", "No run has finished yet. Go to Runs")
        return
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    run = pick_run(replace(page, controls=row, notices=st.container()))
    with row:
        photos = toggle("Include photos", "photos", help="Small copies of a few, with their names.")
        others = {r.run_id: r for r in read(all_runs) if r.status == "done" and r != run}
        evaluations = read(all_evaluations)
        baselines = _added("Compare with", "compare", {i: r.name for i, r in others.items()})
        added = _added("Evaluations", "evaluations", {i: e.name for i, e in evaluations.items()})
        sides = [Side(others[run_id]) for run_id in baselines]
        make = partial(
            report, current_workspace(), run, with_photos=photos, baselines=sides, evaluations=added
        )
        name = f"eigenregions-run-{run.run_id}.html"
        st.download_button("Download report", make, name, on_click="ignore", type="primary")


def _added(label: str, key: str, names: dict[int, str]) -> list[int]:
    """Offer further sections for the report, if there are any."""
    if not names:
        return []
    with st.container(width=220):
        return select_many(label, key, names, show=lambda i: f"{i} \N{MIDDLE DOT} {names[i]}")


def _saved_views(views: Sequence[SavedView]) -> None:
    st.subheader("Saved views", anchor=False)
    st.caption(
        "Save a page of results with **Share view**, at its top right. Later runs, measurements "
        "and imports do not change it."
    )
    for view in paged("views", views, VIEWS_PER_PAGE):
        with st.container(border=True, gap="xsmall", key=f"view-{view.view_id}"):
            _saved_view(view)


def _saved_view(view: SavedView) -> None:
    workspace, address = current_workspace(), saved_address(view)

    def delete() -> None:
        with workspace.write() as cursor:
            forget_view(cursor, view.view_id)

    facts = [f"{view.created:%d %b %Y}"]
    if view.run_ids:
        facts.append(f"keeps run {listed(map(str, view.run_ids))}")
    if not is_frozen(page_entry(view.page), address):
        facts.append("shows today's data")
    with st.container(horizontal=True, vertical_alignment="center"):
        link(view.page, bold(view.title), address)
        st.caption(" · ".join(facts))
        loss = f"The title and note of {bold(view.title)} go for good. Its results stay."
        action("Delete", delete, key=f"delete-view-{view.view_id}", confirm=loss, type="tertiary")
    if view.note:
        st.text(view.note)
    st.code(full_address(view.page, address), None, wrap_lines=True)
    viewer_link_button(view.page, address, f"to {view.title}", key=f"link-to-{view.view_id}")


def _links(links: Links) -> None:
    st.subheader("Links", anchor=False)
    st.caption(
        "A viewer link reads every page, photos included. An owner link can also recompute, label, "
        "delete and name paths on the server."
    )
    if not needs_links():
        st.info("Only this machine can reach the dashboard. Start `eigenregions serve --share`.")
    form = st.form("new-link", clear_on_submit=True, border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("For whom", max_chars=100, width=260)
        role = st.selectbox("Role", Role, format_func=str.title, width=140)
        secret = action("Make a link", partial(links.create, role, name), in_form=True)
    if secret:
        st.success("Copy it now: it is stored only as a hash, and cannot be shown again.")
        st.code(link_address(full_address(), secret), None, wrap_lines=True)
    for known in links.all():
        _link_row(links, known)


def _link_row(links: Links, known: Link) -> None:
    is_yours = known.link_id == visitor_link_id()
    described = f"**{known.role.title()}** {plain(known.name)}"
    loss = "This link stops working at once, in open tabs too, and cannot be brought back."
    if is_yours:
        loss += " **You came in by it, and will be shut out.**"
    with st.container(horizontal=True, vertical_alignment="center", key=f"link-{known.link_id}"):
        revoke = partial(links.revoke, known.link_id)
        action("Revoke", revoke, key=f"revoke-{known.link_id}", confirm=loss)
        st.markdown(f"{described} {':blue-badge[Your link]' * is_yours}", width="content")
        st.caption(f"`{known.link_id}` · {known.created}")
