"""Tables as people read them, and the files that they can become. Text stays text in each."""

import json
import numbers
import re

import numpy as np
import pandas as pd

from ..text import printable, spreadsheet_text

TABLE_TYPES = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet", "tex": "text/x-tex"}

_TITLES = {
    "all_regions_per_photo": "All regions per photo", "asa": "ASA", "boundary_f": "Boundary F",
    "boundary_iou": "Boundary IoU", "cast_name": "Cast", "chosen": "Chosen by the folds",
    "dataset": "Data set", "digest": "Content hash", "disjoint": "Between two samples",
    "frechet": "Fréchet", "gap": "Behind the best", "gap_high": "Gap, 95% to",
    "gap_low": "Gap, 95% from", "high": "95% to", "inner_rate": "Balanced accuracy in training",
    "iou": "IoU", "low": "95% from", "matched_iou": "Matched IoU", "max": "Most",
    "mean_iou": "Mean IoU", "min": "Least", "ms_per_photo": "ms per photo",
    "p_value": "p-value",
    "paper_distance": "Paper's distance", "photo_id": "Photo id", "photo_iou": "IoU per photo",
    "pixel_iou": "Pixel IoU", "pixel_rate": "Balanced accuracy on pixels",
    "pooled_iou": "Pooled IoU", "pri": "PRI", "rate": "Balanced accuracy",
    "rate_alone": "Balanced accuracy alone", "regions_per_photo": "Matched regions per photo",
    "row": "Variant", "spread_high": "Spread to", "spread_low": "Spread from",
    "variance_in_5": "Variance in 5 eigenregions", "vi": "VI",
    "whole_after": "After, whole run", "whole_before": "Before, whole run",
}  # fmt: skip
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # or \\ would read them as options
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ",
    }
)  # fmt: skip


def table_file(table: pd.DataFrame, suffix: str) -> bytes:
    """Write a table as one of `TABLE_TYPES`."""
    if suffix == "parquet":
        return table.to_parquet(index=False)
    return (_csv(table) if suffix == "csv" else _latex(table)).encode()


def column_title(column: object) -> str:
    """Return a column's header for people. Files keep the name that the SQL views have."""
    name = str(column)
    words = re.sub(r" [ab]$", lambda side: f" in{side[0].upper()}", name.replace("_", " "))
    return _TITLES.get(name) or words[:1].upper() + words[1:]


def cell_text(value: object) -> str:
    """Return a cell as people read it: three decimals, and a dash for what is undefined."""
    if isinstance(value, list | np.ndarray):
        return ", ".join(map(cell_text, value))
    if pd.isna(np.array(value, dtype=object)):
        return "\N{EN DASH}"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{value:.3f}"
    return printable(str(value))


def _csv(table: pd.DataFrame) -> str:
    def cell(value: object) -> object:
        if isinstance(value, list | np.ndarray):
            return json.dumps(np.asarray(value).tolist())
        return spreadsheet_text(value) if isinstance(value, str) else value

    safe = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = table[name].map(cell)
    safe = safe.rename(columns=cell)
    text = safe.to_csv(index=False)
    # A carriage return in a cell is only quoted where lines end in one.
    return safe.to_csv(index=False, lineterminator="\r\n") if "\r" in text else text


def _latex(table: pd.DataFrame) -> str:
    """Return a ``tabular`` that needs the booktabs package."""
    columns = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    head, *body = (
        " & ".join(cell_text(value).translate(_LATEX) for value in row) + r" \\"
        for row in [tuple(table.columns), *table.itertuples(index=False)]
    )
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
