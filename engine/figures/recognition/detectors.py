"""The detectors of pure blue sky and of a bluish cast (2003, section 6)."""

import altair as alt
import pandas as pd

from ...names import BLUISH_CAST, PURE_BLUE_SKY
from ..charts import INK, Figure
from ..colours import BETTER, NEUTRAL
from ..labels import row_axis
from ..markdown import bold, plain
from ..study.marks import layers, sized, tooltips
from .curves import by_method, named, with_interval

LABELS = {
    (PURE_BLUE_SKY, "derived"): (
        "These labels are derived from masks: a photo or crop is pure blue sky when blue sky "
        "covers 60% of it, and is not when under 40% could be. Water and casts are among those."
    ),
    (BLUISH_CAST, "derived"): (
        "These labels are derived: the standard cast is simulated, with gains of 0.75, 1 and 1.45 "
        "on red, green and blue light, and an untouched photo is taken to have none."
    ),
    **{
        (name, "tagged"): f"These are the photos that users tagged '{name}', against untagged ones."
        for name in (PURE_BLUE_SKY, BLUISH_CAST)
    },
}
METHODS = {
    PURE_BLUE_SKY: (
        "The paper's detector is a Gaussian on mean b and two entropies, with or without the blue "
        "sky that its regions hold. The stronger one measures how much is both blue and smooth, "
        "and gives way to a detected cast."
    ),
    BLUISH_CAST: (
        "The paper's detectors are Gaussians: one on global features, or a cascade that also has "
        "the regions'. The stronger one looks at the colour of highlights and edges."
    ),
}
KINDS = "The share of each kind of picture that is flagged, with 95% intervals."
CASCADE = (
    "Each stage searches for its own features, among the photos that the one before passed on. "
    "The upper boxes are what passes, the lower what is rejected. "
    "B counts the held-out photos with a bluish cast, and nB those without."
)


def of_detector(rows: pd.DataFrame, name: str, labels: str | None = None) -> pd.DataFrame:
    """Return one detector's rows of a view, or of those only the ones with some `labels`."""
    selected = rows[rows["detector" if "detector" in rows else "class"] == name]
    selected = selected[selected["level"] == "detector"] if "level" in selected else selected
    return selected if labels is None else selected[selected["labels"] == labels]


def detector_answer(rates: pd.DataFrame) -> str:
    """Say how well one detector's methods do, from its rows for one kind of labels."""
    rows = {row["method"]: row for _, row in rates.dropna(subset="rate").iterrows()}
    name, photos, reason = rates.iloc[0][["detector", "photos", "reason"]]
    if not rows:
        return f"No detector of {bold(name)} could be trained. {plain(reason)}"
    ours, overall = rows["stronger"], rows["global"]
    if name == BLUISH_CAST:
        cascade = rows["cascade"]
        found, alarms = (with_interval(ours, side, ".1%") for side in ("found", "false_alarms"))
        return (
            f"On {photos:,} photos, the stronger detector finds {found} "
            f"of bluish casts, with {alarms} false alarms. The "
            f"paper's cascade finds **{cascade['found']:.1%}** with {cascade['false_alarms']:.1%}, "
            f"global features alone **{overall['found']:.1%}** with "
            f"{overall['false_alarms']:.1%}."
        )
    regions = f"{with_interval(rows['regions'])} with regions, and " if "regions" in rows else ""
    return (
        f"On pictures from {photos:,} photos, the stronger detector tells pure blue sky with a "
        f"balanced accuracy of {with_interval(ours)}. "
        f"The paper's has {regions}{with_interval(overall)} "
        "on global features alone."
    )


def flagged_by_kind(examples: pd.DataFrame) -> Figure:
    """Draw the share of each kind of example that each method flags."""
    unlabelled = examples["truth"].isna() & examples["kind"].str.contains("cast")
    examples = examples[~unlabelled | (examples["detector"] == BLUISH_CAST)]
    verdicts = examples["truth"].map({True: "yes", False: "no"}).fillna("borderline")
    labels = verdicts + ": " + examples["kind"] + examples["examples"].map(" ({:,})".format)
    rows = named(examples).assign(picture=labels).drop(columns=["detector", "kind", "truth"])
    kinds = list(labels.unique())
    axis = row_axis(kinds, lines=3)
    axis.grid, axis.tickBand = True, "extent"
    base = alt.Chart(rows).encode(
        y=alt.Y("picture:N", scale=alt.Scale(domain=kinds), axis=axis, title=None),
        yOffset=alt.YOffset("method:N", sort=None),
        color=by_method(examples["method"]),
        tooltip=tooltips(rows),
    )
    title, scale, ticks = "Flagged", alt.Scale(domain=[0, 1]), alt.Axis(format=".0%", tickCount=5)
    bars = base.mark_rule(strokeWidth=2, opacity=0.6).encode(
        x=alt.X("low:Q", title=title), x2="high:Q"
    )
    dots = base.mark_circle(size=55, opacity=1).encode(
        x=alt.X("flagged:Q", title=title, scale=scale, axis=ticks)
    )
    return sized(layers(bars, dots), 44 * len(kinds))


def stage_features(stages: pd.DataFrame) -> str:
    """List the features that survive at each stage of the cascade."""
    return "\n".join(
        f"{stage}. {', '.join(f'`{name}`' for name in names) or 'The folds agree on none.'}"
        for stage, names in stages[["stage", "features"]].to_numpy()
    )


def cascade_diagram(stages: pd.DataFrame) -> Figure:
    """Draw the cascade as the paper's Fig. 10 does: passed on to the right, rejected downward."""
    first = stages.iloc[0]
    boxes = [(0.0, 0, "All photos", first["bluish_in"], first["others_in"])]
    arrows = []
    for at, row in enumerate(stages.to_dict("records"), 1):
        bluish, others = row["bluish_passed"], row["others_passed"]
        boxes.append((at, 0, f"Stage {at}", bluish, others))
        boxes.append(
            (at - 0.5, 1, "Rejected", row["bluish_in"] - bluish, row["others_in"] - others)
        )
        arrows += [(at - 0.68, 0.0, at - 0.36, 0.0, 90), (at - 0.5, 0.0, at - 0.5, 0.56, 180)]
    nodes = pd.DataFrame(boxes, columns=["x", "y", "title", "B", "nB"])
    nodes["counts"] = [
        f"B {b:,}\nnB {n:,}\n{_ratio(b, n)}" for b, n in nodes[["B", "nB"]].to_numpy()
    ]
    x, y = nodes["x"], nodes["y"]
    nodes = nodes.assign(left=x - 0.32, right=x + 0.32, top=y - 0.38, bottom=y + 0.38)
    nodes["colour"] = nodes["y"].map({0: BETTER, 1: NEUTRAL})
    across = alt.Scale(domain=[-0.34, len(stages) + 0.34], nice=False, zero=False)
    down = alt.Scale(domain=[1.4, -0.4], nice=False, zero=False)

    def placed(chart: alt.Chart, x: str, y: str) -> alt.Chart:
        return chart.encode(
            x=alt.X(f"{x}:Q", scale=across, axis=None), y=alt.Y(f"{y}:Q", scale=down, axis=None)
        )

    node, link = alt.Chart(nodes), alt.Chart(pd.DataFrame(arrows, columns=[*"xyuv", "angle"]))
    parts = [
        placed(node.mark_rect(cornerRadius=8, opacity=0.2), "left", "top").encode(
            x2="right:Q", y2="bottom:Q", color=alt.Color("colour:N", scale=None)
        ),
        placed(node.mark_text(dy=-28, fontWeight=600, color=INK), "x", "y").encode(text="title:N"),
        placed(node.mark_text(dy=-6, lineBreak="\n", lineHeight=16, color=INK), "x", "y").encode(
            text="counts:N"
        ),
        placed(link.mark_rule(color=NEUTRAL, strokeWidth=2), "x", "y").encode(x2="u:Q", y2="v:Q"),
        placed(
            link.mark_point(shape="triangle", filled=True, color=NEUTRAL, size=110, opacity=1),
            "u",
            "v",
        ).encode(angle=alt.Angle("angle:Q", scale=None)),
    ]
    return sized(layers(*parts), 220, 110 * (len(stages) + 1))


def _ratio(bluish: int, others: int) -> str:
    if not (bluish and others):
        return ""
    return f"{bluish / others:.1f} : 1" if bluish >= others else f"1 : {others / bluish:.1f}"
