"""The words of a verdict that the command line and the pages share. They are Markdown."""

import pandas as pd

from ...basis.working_size import THIN
from ...names import HUMAN
from ...stats.ranking import why_no_winner
from ..markdown import bold, listed, plain

MANY_MISSED = 0.2
"""A headline says so when a winner misses this share of the photos."""
MOST_TIED = 3
"""A sentence names no more tied segmenters than this."""


def by_fit(scores: pd.DataFrame) -> pd.DataFrame:
    """Return those of one class's `scores` that are a segmenter's and have a fit, best first."""
    scores = scores[scores["segmenter"] != HUMAN].dropna(subset="fit")
    return scores.sort_values("fit", ascending=False, kind="stable")


def no_winner(scores: pd.DataFrame) -> str | None:
    """Say why rows of `by_fit` have no winner though they have a fit, or return None."""
    if scores.empty:
        return None
    return why_no_winner(scores["fit"].to_numpy(float), scores["missed"].to_numpy(float))


def leading(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the winner among rows of `by_fit`, and those that are tied with it."""
    if scores.empty or no_winner(scores):
        return scores[:0]
    return pd.concat([scores[:1], scores[1:][scores["verdict"][1:] == "tied"]])


def misses(scores: pd.DataFrame) -> str:
    """Say which of the `leading` segmenters miss many photos, as a clause; else return ""."""
    many = leading(scores).query("missed >= @MANY_MISSED")[["segmenter", "missed"]].to_numpy()
    parts = [
        f"{plain(name)} misses {min(share, 0.99) if share < 1 else 1:.0%}" for name, share in many
    ]
    if len(parts) > 2:
        return f"{parts[0]} of the photos, and {len(parts) - 1} more of them miss many"
    return f"{listed(parts)} of the photos" if parts else ""


def headline(class_name: str, scores: pd.DataFrame) -> str:
    """Give a class's verdict in one line, from its rows of ``scores``; "" if none has a fit."""
    scores = by_fit(scores)
    if scores.empty:
        return ""
    if reason := no_winner(scores):
        return f"{plain(class_name)}: no winner, as {reason}."
    best, tied = scores.iloc[0], leading(scores)["segmenter"][1:]
    sure, missed = pd.notna(best["verdict"]), misses(scores)
    return (
        f"{plain(class_name)}: {plain(best['segmenter'])} {'fits best' if sure else 'leads'}, "
        f"{best['fit']:.2f} on {best['photos']} photos"
        + ("" if sure else ", with too few different photos or videos to be sure")
        + (f", tied with {', '.join(map(plain, tied))}" if len(tied) else "")
        + (f", but {missed}." if missed else ".")
    )


def thin_notice(class_name: str, thickness: float | None, suggested_size: str | None) -> str:
    """Say that a class is too thin for the working size, from its row of ``classes``; else ""."""
    if thickness is None or not thickness < THIN:
        return ""
    remedy = "No larger working size is allowed: crop the photos into tiles."
    if isinstance(suggested_size, str):
        remedy = f"A working size of {suggested_size} suits it better."
    return (
        f"{bold(class_name)} is too thin for this working size: about {thickness:.1f} pixels "
        f"thick. {remedy}"
    )
