"""Text stays text in everything that can be downloaded."""

import csv
import io
from xml.etree import ElementTree

import altair as alt
import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from eigenregions.engine.figures.charts import figure_file, file_stem, to_spec
from eigenregions.engine.figures.markdown import bold, listed, plain
from eigenregions.engine.figures.report import Item, Section, report_html
from eigenregions.engine.figures.tables import table_file

HOSTILE = '</script><img src="x"> ![a](b) & \\input{x} 100%'
TABLE = pd.DataFrame(
    {
        "=name": ["=1+1", "[a]_b", None],
        "fit": [-0.5, np.nan, 1.0],
        "vector": [[1.0, -2.0], [], None],
    }
)


def figure():
    return alt.Chart(pd.DataFrame({"name": [HOSTILE]})).mark_text().encode(text="name:N")


def test_csv_disarms_formulas_but_not_numbers():
    assert list(csv.reader(io.StringIO(table_file(TABLE, "csv").decode()))) == [
        ["'=name", "fit", "vector"],
        ["'=1+1", "-0.5", "[1.0, -2.0]"],
        ["[a]_b", "", "[]"],
        ["", "1.0", ""],
    ]


def test_parquet_is_exact():
    back = pd.read_parquet(io.BytesIO(table_file(TABLE, "parquet")))
    pd.testing.assert_frame_equal(back[["=name", "fit"]], TABLE[["=name", "fit"]])


def test_latex_escapes_commands():
    table = pd.DataFrame({"a_b": ["\\input{x} 5% & $", "[1]"], "n": [0.12345, np.nan]})
    assert table_file(table, "tex").decode().splitlines()[:6] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b & n \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} 5\% \& \$ & 0.123 \\",
        "{[}1{]} & \N{EN DASH} \\\\",
    ]


def test_a_figure_becomes_each_kind_of_file():
    spec = to_spec(figure())
    assert HOSTILE in ElementTree.fromstring(figure_file(spec, "svg")).itertext()
    assert Image.open(io.BytesIO(figure_file(spec, "png"))).format == "PNG"
    pdf = figure_file(spec, "pdf")
    assert pdf.startswith(b"%PDF")
    assert b"/ToUnicode" in pdf  # a font, and not outlines


def test_a_report_holds_no_markup_of_the_users():
    items = [
        Item(HOSTILE, content, plain(HOSTILE))
        for content in (figure(), pd.DataFrame({HOSTILE: [HOSTILE]}))
    ]
    html = report_html(HOSTILE, bold(HOSTILE), [Section(HOSTILE, [plain(HOSTILE)], items)])
    assert "<img" not in html
    assert "</script" not in html
    assert html.count(">&lt;/script&gt;") == 13  # every title, caption and cell


@given(st.text(st.sampled_from("ab1 *_`[]()<>!#&\\|~$:/.-@\n"), min_size=1).filter(str.strip))
def test_plain_text_survives_markdown(text):
    (paragraph,) = (token for token in MarkdownIt().parse(plain(text)) if token.children)
    assert {child.type for child in paragraph.children} == {"text"}
    shown = "".join(child.content for child in paragraph.children)
    assert shown.replace("\N{WORD JOINER}", "") == " ".join(text.split())


def test_a_segmenters_name_can_be_copied():
    assert "\N{WORD JOINER}" not in plain("felzenszwalb:k=1200,min_size=5")


def test_lists_and_file_names():
    assert [listed("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert file_stem("../Fit: sky/ground") == "fit-sky-ground"
