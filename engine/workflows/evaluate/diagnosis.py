"""Noticing that a model's values do not mean what the legend says."""

from collections.abc import Mapping

import pandas as pd

from ...masks.legend import Names
from ...stats.evaluation import MISREAD
from ...stats.overlap import STRAY, label_name


def legend_warning(segmenter: str, cells: pd.DataFrame, legend: Mapping[int, Names]) -> str | None:
    """Say if most pixels would be right with every value moved by one, or with two swapped.

    `cells` is the segmenter's pooled confusion, and `legend` what its values were taken to mean.
    """
    pixels = dict(
        zip(zip(cells["class"], cells["predicted"], strict=True), cells["pixels"], strict=True)
    )
    names = {value: label_name(meaning) for value, meaning in legend.items()}
    total, true_names = cells["pixels"].sum(), set(cells["class"])

    def agreeing(shift: int) -> dict[str, int]:
        pairs = {(name, names.get(v + shift, f"{STRAY}{v + shift}")) for v, name in names.items()}
        return {
            pair[0]: pixels[pair] for pair in pairs & pixels.keys() if not shift or len({*pair}) > 1
        }

    right = sum(agreeing(0).values())
    for shift, side in (1, "higher"), (-1, "lower"):
        shifted = agreeing(shift)
        if len(shifted) > 1 and sum(shifted.values()) > max(total / 2, 2 * right):
            return (
                f"{segmenter} looks shifted by one against the legend: its values seem to be one "
                f"{side}. Read so, {sum(shifted.values()) / total:.0%} of the pixels would be "
                f"right, not {right / total:.0%}. {MISREAD}"
            )
    if len(true_names) == 2:
        first, second = sorted(true_names)
        ways = [(first, second), (second, first)]
        crossed = sum(pixels.get(way, 0) for way in ways)
        both_ways = all(pixels.get(way, 0) > pixels.get((way[0], way[0]), 0) for way in ways)
        if both_ways and crossed > 0.8 * total:
            return (
                f"{segmenter} seems to have {first} and {second} swapped. Read so, "
                f"{crossed / total:.0%} of the pixels would be right, not {right / total:.0%}. "
                f"{MISREAD}"
            )
    return None
