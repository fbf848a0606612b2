"""Share: the report, saved views, and the links that let people in."""

import math
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qs

import streamlit as st

from ..db.links import Links, Role, link_address
from ..db.queries.runs import all_runs
from ..db.queries.saved_views import forget_view, saved_views
from ..engine.workflows.explore.report import report
from .parts.cache import current_workspace, read
from .parts.navigation import link
from .parts.runs.choice import pick_run
from .parts.server.access import is_owner
from .parts.server.gate import needs_links
from .parts.widgets.controls import pager, toggle
from .parts.widgets.header import header
from .parts.widgets.sharing import full_address, permanent_query
from .parts.widgets.text import bold, listed, plain

VIEWS_ON_A_PAGE = 10


def show() -> None:
    """Draw the page."""
    page = header("How do I show this to someone?")
    workspace = current_workspace()
    views = list(read(saved_views).values())
    page.answer(
        "Send a **report**, which is one file, or a **link** to this dashboard. "
        f"{bold(len(views))} {'view is' if len(views) == 1 else 'views are'} saved."
    )

    st.subheader("Report", anchor=False)
    st.caption("One HTML file that opens offline: a run's findings, settings and data set names.")
    if any(run.status == "done" for run in read(all_runs)):
        row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
        run = pick_run(replace(page, controls=row, notices=st.container()))
        with row:
            photos = toggle(
                "Include photos", "photos", help="Small copies of a few, with their names."
            )
            make = partial(report, workspace, run, with_photos=photos)
            name = f"eigenregions-run-{run.run_id}.html"
            st.download_button("Download report", make, name, on_click="ignore", type="primary")
    else:
        link("runs", "No run has finished yet. Go to Runs")

    st.subheader("Saved views", anchor=False)
    st.caption("Save any page with **Share view**, at its top right. Later runs do not change it.")
    first = VIEWS_ON_A_PAGE * (pager("views", math.ceil(len(views) / VIEWS_ON_A_PAGE)) - 1)
    for view in views[first : first + VIEWS_ON_A_PAGE]:
        query = permanent_query(view)
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                link(view.page, bold(view.title), dict(parse_qs(query, keep_blank_values=True)))
                kept = f" · keeps run {listed(map(str, view.run_ids))}" if view.run_ids else ""
                st.caption(f"{view.created:%d %b %Y}{kept}")
                if is_owner():
                    with st.popover("Delete", type="tertiary", key=f"ask-{view.view_id}"):
                        if st.button("Delete this saved view", key=f"forget-{view.view_id}"):
                            with workspace.write() as cursor:
                                forget_view(cursor, view.view_id)
                            st.rerun()
            if view.note:
                st.text(view.note)
            st.code(full_address(view.page, query), None, wrap_lines=True)

    if not is_owner():
        st.stop()

    st.subheader("Links", anchor=False)
    st.caption(
        "A viewer link reads every page, photos included. An owner link can also recompute, label, "
        "delete and name paths on the server."
    )
    if not needs_links():
        st.info("Only this machine can reach the dashboard. Start `eigenregions serve --share`.")
    links = Links(workspace)
    form = st.form("new-link", clear_on_submit=True, border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("For whom", max_chars=100, width=260)
        role = st.selectbox("Role", Role, format_func=str.title, width=140)
        wanted = st.form_submit_button("Make a link")
    if wanted:
        st.success("Copy it now: it is stored only as a hash, and cannot be shown again.")
        st.code(link_address(full_address(), links.create(role, name)), None, wrap_lines=True)
    for known in links.all():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Revoke", f"revoke-{known.link_id}", on_click=links.revoke, args=[known.link_id]
            )
            st.markdown(f"**{known.role.title()}** {plain(known.name)}", width="content")
            st.caption(f"`{known.link_id}` · {known.created}")
