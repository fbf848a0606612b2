"""Renaming and deleting stored evaluations, which needs none of the libraries that score."""

from ....db.queries import evaluations
from ....db.workspace import Workspace
from ..data.datasets import checked_name, removing


def rename_evaluation(workspace: Workspace, evaluation_id: int, name: str) -> None:
    """Give an evaluation another name."""
    name = checked_name(name, "imported")
    with workspace.write() as cursor:
        evaluations.rename_evaluation(cursor, evaluation_id, name)


def delete_evaluation(workspace: Workspace, evaluation_id: int) -> None:
    """Delete an evaluation, its copies of masks and maps, and the saved views that show it."""
    with removing(workspace), workspace.write() as cursor:
        evaluations.delete_evaluation(cursor, evaluation_id)
