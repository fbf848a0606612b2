"""The files that a table can become. Text stays text in each."""

import json
import numbers

import numpy as np
import pandas as pd

from ..text import printable, spreadsheet_text

TABLE_TYPES = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet", "tex": "text/x-tex"}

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
    return safe.rename(columns=cell).to_csv(index=False)


def _latex(table: pd.DataFrame) -> str:
    """Return a ``tabular`` that needs the booktabs package."""
    columns = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    head, *body = (
        " & ".join(cell_text(value).translate(_LATEX) for value in row) + r" \\"
        for row in [tuple(table.columns), *table.itertuples(index=False)]
    )
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
