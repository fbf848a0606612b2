"""The study in brief: for each class the best segmenter, its localisation and its photos."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...basis.subsets import DISTANCE_TOLERANCE, FIT_TOLERANCE
from ...names import HUMAN
from ..markdown import bold, listed, plain
from ..predictions import predictions_lead
from . import bases, segmenters, subsets, verdicts
from .marks import coverage_tile
from .results import Results

_MOST_NAMED, _MOST_SENTENCES = 4, 3


def summary_table(results: Results) -> pd.DataFrame:
    """Return one row for each class."""
    rows = []
    for name in results.class_names:
        scores, closest = segmenters.ranked(results, name), segmenters.closest(results, name)
        rows.append(
            {
                "class": name,
                "best": ", ".join(segmenters.leaders(results, name)) or None,
                "fit": next(iter(scores["fit"]), np.nan),
                "missed": next(iter(scores["missed"]), np.nan),
                "closest": next(iter(closest["segmenter"]), None),
                "distance": next(iter(closest["distance"]), np.nan),
                "position_score": bases.position(results, name),
                "variance_in_5": bases.rebuilt_share(results, name),
                "photos": subsets.photo_count(results, name),
                "photos_needed": subsets.needed(results, name).total,
            }
        )
    table = pd.DataFrame(rows).astype({"photos_needed": "Int64"})
    return table.drop(columns="photos_needed") if "subsets" in results.left_out else table


def summary_answer(results: Results) -> str:
    """Name the best segmenter, or the tie, for each class: first of the maps that predict it."""
    return f"{predictions_lead(results.predictions)} {_fit_answer(results)}".strip()


def _fit_answer(results: Results) -> str:
    won: dict[str, list[str]] = defaultdict(list)
    disputed, caveats = [], []
    for name in results.class_names:
        scores = segmenters.ranked(results, name)
        if verdicts.no_winner(scores):
            caveats.append(segmenters.why_undefined(results, name))
        elif missed := verdicts.misses(scores):
            caveats.append(f"For {plain(name)}, {missed}.")
        if leaders := segmenters.leaders(results, name):
            won[_lead(results, name)].append(name)
            if not set(segmenters.closest(results, name)["segmenter"][:1]) <= set(leaders):
                disputed.append(name)
    if not won:
        return " ".join(segmenters.why_undefined(results, n) for n in results.class_names[:3])
    commonest = sorted(won, key=lambda lead: -len(won[lead]))[:_MOST_SENTENCES]
    parts = [f"{lead} for {_some(won[lead])}" for lead in commonest]
    if rest := sum(len(won[lead]) for lead in won if lead not in commonest):
        parts.append(f"others lead for {rest} more")
    answer = f"{'; '.join(parts)}."
    if len(results.segmenters) > 1:
        answer = f"Of {len(results.segmenters)} segmenters, {answer}"
    said = len(caveats) if len(caveats) <= _MOST_SENTENCES else 1
    answer = " ".join([answer, *caveats[:said]])
    if more := len(caveats) - said:
        answer += f" Many photos are missed in {more} more of the classes."
    if disputed:
        answer += f" For {_some(disputed)}, the closest by the paper's distance is another one."
    return answer


def _lead(results: Results, class_name: str) -> str:
    leaders = segmenters.leaders(results, class_name)
    if len(leaders) > verdicts.MOST_TIED:
        return f"{bold(leaders[0])} and several others are tied"
    if len(leaders) > 1:
        return f"{listed(map(bold, sorted(leaders)))} are tied"
    sure = segmenters.ranked(results, class_name)["verdict"].notna().any()
    return f"{bold(leaders[0])} {'fits best' if sure else 'leads, on too few photos to be sure,'}"


def _some(classes: list[str]) -> str:
    return listed(map(plain, classes), _MOST_NAMED)


class Card(NamedTuple):
    """A class's mean mask, and a verdict with its grounds by the page that tells more."""

    picture: str | None
    findings: dict[str, tuple[str, str]]


def class_card(results: Results, name: str) -> Card:
    """Give a class's three verdicts, in Markdown."""
    findings = {"distances": ("No segmenter is ranked", segmenters.why_undefined(results, name))}
    if segmenters.leaders(results, name):
        scores = segmenters.ranked(results, name)
        fit, missed = scores["fit"].iloc[0], verdicts.misses(scores)
        findings["distances"] = (
            _lead(results, name).removesuffix(","),
            f"Fit {fit:.2f}{f', but {missed}' if missed else ''}. "
            f"{segmenters.distance_remark(results, name)}",
        )
    score, share = bases.position(results, name), bases.rebuilt_share(results, name)
    if not np.isnan(score + share):
        findings["reconstruction"] = (
            f"It is {bold(bases.localisation(score))}",
            f"Position score {score:.2f}. Five eigenregions hold {share:.0%} of the variance.",
        )
    photos, need = subsets.photo_count(results, name), subsets.needed(results, name)
    findings["subsets"] = (
        f"{photos:,} photos: {bold(subsets.shortfall(photos, need.total))}",
        f"To know fit within ±{FIT_TOLERANCE:g} and the basis within {DISTANCE_TOLERANCE:g}°.",
    )
    if "subsets" in results.left_out:
        findings["subsets"] = f"{photos:,} photos", "The run did not ask whether they are enough."
    basis, colour = results.basis(name, HUMAN), results.class_colour(name)
    picture = basis and coverage_tile(basis.mean / basis.mean.max(), results.grid_wh, colour)
    return Card(picture or None, findings)
