"""Which files the exports of a workspace may replace."""

from pathlib import Path

from ....db.queries.members import origins
from ....db.workspace import Workspace
from ...outputs import Outputs


def workspace_inputs(workspace: Workspace) -> list[Path]:
    """Return the workspace's folder, and the folders and files that were imported into it."""
    with workspace.read() as cursor:
        return [workspace.folder, *map(Path, origins(cursor))]


def export_outputs(workspace: Workspace, *, overwrite: bool = False) -> Outputs:
    """Return the guard for tables, figures, manifests and reports.

    They replace the workspace's earlier exports, unless those were edited. Other files need
    `overwrite`, and the files of the workspace and of imported data sets are never replaced.
    """
    return Outputs(
        overwrite=overwrite,
        inputs=workspace_inputs(workspace),
        record=workspace.folder / "exported.sha256",
    )
