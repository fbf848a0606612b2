"""What the eigenregions of a class look like, and how much of its masks they rebuild."""

import altair as alt
import numpy as np
import pandas as pd

from ...arrays import Floats
from ...names import GENERAL, HUMAN, NORMAL
from ..charts import INK, Figure, by_class, by_segmenter
from ..markdown import bold, listed, plain
from ..measures import axis_title
from . import paper
from .marks import coverage_tile, eigenregion_tile, layers, sized, tiles, tooltips
from .results import Results, rows_of
from .segmenters import closest, why_undefined

MEANING = (
    "Eigenregions are the principal components of where a class lies in the frame: the patterns by "
    "which its masks differ most from their mean."
)
POSITION_MEANING = (
    "The position score is how well place in the frame alone finds a class in held-out photos "
    "(ROC area): 0.5 is chance and 1 is perfect."
)
_LOCALISED = ((0.85, "strongly localised"), (0.7, "localised"), (0.6, "weakly localised"))
_SAME_BASIS_DEGREES = 20
_REBUILT = "Variance rebuilt (higher is more compact)"
_SAME_SHARE = 0.03
_NEAR_THE_PEAK = 0.85
_SIDES = (("top", "middle", "bottom"), ("left", "centre", "right"))


def localisation(score: float) -> str:
    """Put a position score into words."""
    return next((words for least, words in _LOCALISED if score >= least), "hardly localised")


def position(results: Results, class_name: str) -> float:
    """Return a class's position score, or NaN."""
    return float(rows_of(results.classes, class_name)["position_score"].astype(float).iloc[0])


def rebuilt_share(results: Results, class_name: str, components: int = paper.COMPONENTS) -> float:
    """Return the share of the human masks' variance in their first eigenregions, or NaN."""
    basis = results.basis(class_name, HUMAN)
    return float(basis.variance_shares[:components].sum()) if basis else np.nan


def eigenregions_answer(results: Results, class_name: str) -> str:
    """Say where a class lies and whose eigenregions are most like the human ones."""
    if class_name in (GENERAL, NORMAL):
        return _dependence(results, class_name)
    basis = results.basis(class_name, HUMAN)
    if basis is None:
        return why_undefined(results, class_name)
    likeliest = basis.mean.reshape(results.grid_wh[::-1]) >= _NEAR_THE_PEAK * basis.mean.max()
    sides = []
    for names, places, size in zip(_SIDES, np.nonzero(likeliest), likeliest.shape, strict=True):
        thirds = {names[int(3 * (place + 0.5) / size)] for place in places}
        sides.append(thirds.pop() if len(thirds) == 1 else "")
    where = " ".join(sides).strip().replace("middle centre", "centre")
    lies = f"is most often at the {where}" if where else "is not kept to one side"
    answer = (
        f"{bold(class_name)} {lies} of the frame, and its "
        f"first eigenregion holds {bold(f'{basis.variance_shares[0]:.0%}')} of the variance."
    )
    for name, degrees in closest(results, class_name)[["segmenter", "distance"]][:1].to_numpy():
        answer += f" The eigenregions of {bold(name)} are the most alike ({degrees:.0f}° away)."
    return answer


def _dependence(results: Results, class_name: str) -> str:
    """Test the claim that general eigenregions do not depend on the segmenter."""
    what = "all regions" if class_name == GENERAL else "the regions that match no studied class"
    pairs = rows_of(results.distances, class_name).dropna(subset="distance")
    aside = [name for name in results.segmenters if results.spec(name).partition(":")[0] == "grid"]
    controls = pairs[["reference", "segmenter"]].isin([*aside, HUMAN]).any(axis="columns")
    degrees = pairs["distance"][~controls & (pairs["reference"] != pairs["segmenter"])]
    if degrees.empty:
        return f"These are the eigenregions of {what}. Comparing them takes two segmenters."
    answer = (
        f"The eigenregions of {what} are {bold(f'{degrees.min():.0f}° to {degrees.max():.0f}°')} "
        "apart between segmenters, the fixed grid aside."
    )
    if class_name == NORMAL:
        return answer
    if degrees.max() <= _SAME_BASIS_DEGREES:
        return f"{answer} As the paper says, they hardly depend on the segmenter."
    return f"{answer} In the paper they are alike; here their order or shape differs."


def reconstruction_answer(results: Results, class_name: str) -> str:
    """Say how much a few eigenregions rebuild, and whether the class is really localised."""
    share, score = rebuilt_share(results, class_name), position(results, class_name)
    if np.isnan(share):
        return why_undefined(results, class_name)
    answer = (
        f"{paper.COMPONENTS} eigenregions rebuild {bold(f'{share:.0%}')} of the variance of the "
        f"{bold(class_name)} masks."
    )
    if not np.isnan(score):
        answer += f" By its position score ({score:.2f}) it is {bold(localisation(score))}."
    published = paper.RECONSTRUCTION.get(class_name)
    if published and abs(share - published) > _SAME_SHARE:
        answer += f" The paper's own photos gave {published:.0%}."
    if published and score < _LOCALISED[1][0]:
        answer += " The paper calls it fairly well localised; these photos do not bear that out."
    return answer


def basis_owners(results: Results, class_name: str) -> list[str]:
    """Return those that have eigenregions for a class: the human masks, then the segmenters."""
    present = set(rows_of(results.eigenregions, class_name)["segmenter"])
    return [name for name in (HUMAN, *results.segmenters) if name in present]


def missing_bases(results: Results, class_name: str) -> str:
    """Say which segmenters have no eigenregions for a class, and why."""
    rows = rows_of(results.bases, class_name).dropna(subset="reason")
    parts = [f"{plain(name)} ({plain(why)})" for name, why in rows[["segmenter", "reason"]].values]
    return f"There are none for {listed(parts)}." if parts else ""


def eigenregion_grid(results: Results, class_name: str, components: int = 8) -> Figure:
    """Draw each segmenter's mean coverage and first eigenregions (the paper's Figures 5-8)."""
    cells, grid = [], results.grid_wh
    for name in basis_owners(results, class_name):
        if basis := results.basis(class_name, name):
            peak = basis.mean.max()
            mean = coverage_tile(basis.mean / peak, grid, results.class_colour(class_name))
            cells.append((name, "mean", mean, f"peak {peak:.0%}"))
            for index, share in enumerate(basis.variances[:components]):
                tile = eigenregion_tile(basis.vectors[index], grid)
                cells.append((name, str(index + 1), tile, f"{share:.1%}"))
    return tiles(pd.DataFrame(cells, columns=["row", "column", "url", "note"]), grid)


def class_curves(results: Results, with_paper: bool = False) -> Figure:
    """Draw the share of variance rebuilt of each class's human masks (the paper's Figure 4)."""
    rows = results.reconstruction
    rows = rows[(rows["segmenter"] == HUMAN) & rows["class"].isin(results.class_names)]
    figure = _curves(rows, by_class(results.class_names))
    names = [name for name in results.class_names if name in paper.RECONSTRUCTION]
    if with_paper and names:
        point = {"components": [paper.COMPONENTS], "rate": [paper.RECONSTRUCTION[names[0]]]}
        base = alt.Chart(pd.DataFrame(point)).encode(x=alt.X("components:Q"), y=alt.Y("rate:Q"))
        label = f"\N{BLACK DIAMOND} {listed(names)} in the paper (other photos)"
        figure += base.mark_point(shape="diamond", size=90, filled=True, color=INK, opacity=1)
        figure += base.mark_text(text=label, align="right", color=INK).encode(
            x=alt.value("width"), y=alt.YDatum(0.1)
        )
    return sized(figure, 280)


def segmenter_curves(results: Results, class_name: str) -> Figure:
    """Draw the share of variance rebuilt of each segmenter's matched regions."""
    rows = rows_of(results.reconstruction, class_name)
    colour = by_segmenter(basis_owners(results, class_name), results.segmenters)
    return sized(_curves(rows, colour), 280)


def _curves(rows: pd.DataFrame, colour: alt.Color) -> alt.LayerChart:
    base = alt.Chart().encode(
        x=alt.X(
            "components:Q",
            title="Eigenregions used",
            axis={"values": [1, 2, 3, 5, 10, 20, 40, 100, 200, 400], "format": "d"},
            scale={"type": "sqrt", "zero": False, "nice": False},
        ),
        y=alt.Y("rate:Q", title=axis_title(_REBUILT), axis={"format": "%"}),
        color=colour,
    )
    first = base.transform_filter("datum.components <= 10").mark_circle(size=28, opacity=1)
    return layers(base.mark_line(strokeWidth=2), first.encode(tooltip=tooltips(rows)), data=rows)


def rebuilt_mask(results: Results, class_name: str, coverage: Floats, components: int) -> Figure:
    """Draw a mask's coverage beside itself rebuilt from none, and from `components`."""
    cells, grid, colour = [], results.grid_wh, results.class_colour(class_name)
    if basis := results.basis(class_name, HUMAN):
        cells.append(("", "mask", coverage_tile(coverage, grid, colour), "on the grid"))
        for count in dict.fromkeys([components, 0]):
            rebuilt = basis.reconstruct(coverage, count).clip(0, 1)
            note = f"off by {np.abs(rebuilt - coverage).mean():.1%}"
            title = f"from {count}" if count else "mean alone"
            cells.append(("", title, coverage_tile(rebuilt, grid, colour), note))
    return tiles(pd.DataFrame(cells, columns=["row", "column", "url", "note"]), grid, height=160)


def reconstruction_table(results: Results, class_name: str) -> pd.DataFrame:
    """Return each segmenter's share of variance rebuilt, at a few numbers of eigenregions."""
    owners, counts = basis_owners(results, class_name), (1, 2, 3, 5, 10, 20)
    bases = filter(None, (results.basis(class_name, name) for name in owners))
    rates = [[basis.variance_shares[:count].sum() for count in counts] for basis in bases]
    table = pd.DataFrame(rates, pd.Index(owners, name="segmenter"), [f"with {n}" for n in counts])
    return table.reset_index()
