"""The Runs page's card for one run."""

from functools import partial

import streamlit as st

from ....db.queries.runs import Run, describe_run, has_erased_masks
from ....db.queries.saved_views import forget_views_of, titles_pinning
from ....engine.text import duration
from ....engine.workflows.explore.outline import unusual_settings
from ....engine.workflows.study.manifest import run_manifest
from ....engine.workflows.study.naming import name_segmenters
from ....engine.workflows.study.repeating import why_not_resumable
from ....engine.workflows.study.settings import settings_of
from ....engine.workflows.study.status import delete_run, run_job, start_run
from ..cache import current_workspace, read
from ..navigation import HOME, link
from ..server.access import is_owner
from ..widgets.actions import action
from ..widgets.job_progress import job_progress
from ..widgets.text import bold, listed, plain
from .choice import run_label

UNDER_WAY = ("queued", "running")
_BADGES = {
    "done": ":green-badge[Done]", "failed": ":red-badge[Failed]",
    "cancelled": ":gray-badge[Cancelled]", "interrupted": ":orange-badge[Interrupted]",
    **dict.fromkeys(UNDER_WAY, ":blue-badge[Under way]"),
}  # fmt: skip


def run_card(run: Run, status: str) -> None:
    """Draw a run: where it stands, its settings, and what can be done with it."""
    stopped = status not in ("done", *UNDER_WAY)
    obstacle = read(why_not_resumable, run.run_id) if stopped else None
    with st.container(border=True, key=f"run-{run.run_id}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            demo = ":orange-badge[Demo]" if run.generated else ""
            st.markdown(f"{bold(run_label(run))} &nbsp;{_BADGES[status]} {demo}", width="stretch")
            if status == "done":
                link(HOME, "Results", {"run": run.run_id})
            elif stopped and not obstacle:
                _resume(run)
            _menu(run)
        if run.note:
            st.markdown("  \n".join(map(plain, run.note.splitlines())))
        st.caption(_facts(run))
        if status in UNDER_WAY and not job_progress(run_job(current_workspace(), run.run_id)):
            st.rerun()
        if status == "done":
            job_progress(run_job(current_workspace(), run.run_id))  # of an analysis being added
        if obstacle:
            st.info(plain(obstacle))
        elif status == "failed" and is_owner():
            st.error(plain(run.message or run_job(current_workspace(), run.run_id).log()[-500:]))


def _resume(run: Run) -> None:
    action(
        "Resume",
        partial(start_run, current_workspace(), run.run_id),
        key=f"resume-{run.run_id}",
        help="Goes on from where it stopped, on the photos and masks that it had.",
        type="primary",
    )


def _facts(run: Run) -> str:
    facts = [f"{run.created:%d %b %Y, %H:%M}".lstrip("0"), f"{run.photos:,} photos"]
    if run.status == "done":
        facts.append(duration(run.seconds))
    settings = unusual_settings(settings_of(run)).items()
    return " · ".join(facts + [f"{title}: {plain(text)}" for title, text in settings])


def _menu(run: Run) -> None:
    """Draw the rarer actions. A new key closes the menu once the run has been described."""
    key = f"more-{run.run_id}-{hash((run.name, run.note, run.settings))}"
    menu = st.popover("More", key=key, on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=340):
        if is_owner():
            like = partial(st.query_params.from_dict, {"like": str(run.run_id)})
            icon = ":material/content_copy:"
            st.button("Start from these settings", on_click=like, icon=icon, type="tertiary")
        if read(has_erased_masks, run.run_id):
            st.caption("It has no manifest any more: some of its masks have been erased.")
        else:
            st.download_button(
                "Download the manifest",
                partial(run_manifest, current_workspace(), run),
                f"run-{run.run_id}-manifest.json",
                "application/json",
                help="With it, a colleague who has the same photos gets the same numbers.",
                on_click="ignore",
                icon=":material/download:",
                type="tertiary",
            )
        if is_owner():
            _describe(run)
        job = run_job(current_workspace(), run.run_id).state()
        if is_owner() and not (job and job.active):
            _delete(run)


def _describe(run: Run) -> None:
    workspace, settings = current_workspace(), settings_of(run)

    def save() -> None:
        with workspace.write() as cursor:
            name_segmenters(cursor, run.run_id, short_names)
            describe_run(cursor, run.run_id, name=name or run.name, note=note)

    with st.form(f"describe-{run.run_id}", border=False):
        name = st.text_input("Name", run.name).strip()
        note = st.text_area("Note", run.note, height=80).strip()
        with st.expander("Short names of segmenters", type="compact"):
            short_names = {
                spec: st.text_input(plain(spec), settings.labels.get(spec, ""), placeholder="None")
                for spec in settings.segmenters
            }
        action("Save", save, key=f"describe-{run.run_id}", in_form=True)


def _delete(run: Run) -> None:
    workspace = current_workspace()

    def delete() -> None:
        with workspace.write() as cursor:
            forget_views_of(cursor, run.run_id)
        delete_run(workspace, run.run_id)

    loss = "Its results go for good. Photos and masks stay."
    if titles := read(titles_pinning, run.run_id):
        loss += f" These saved views show it, and go too: {listed(map(bold, titles))}."
    action(f"Delete run {run.run_id}", delete, confirm=loss, icon=":material/delete:")
