import csv
import io
import json

import pandas as pd
import pytest

from eigenregions.db.queries.printing import PRINTABLE_TYPES
from eigenregions.db.queries.results import view_columns, view_records
from eigenregions.engine.commands import console
from eigenregions.engine.commands.console import RowFormat, print_rows, print_view
from eigenregions.engine.figures.tables import table_file

TEXTS = ["sky", "", None, "a,b", 'say "so"', "two\nlines", "=1+1", "-x", "天空 🌤", "\x1b[2J\x00"]
TEXTS += ["back\\slash", "end ", "{0} %s ?", "'=1+1", "\x7f\x85", "a\r=1+1"]
NUMBERS = [0.0, -0.0, 1.0, 0.1 + 0.2, 1e-5, 1e-4, 1e15, 1e16, 0.0005, 0.0025, -12.3456, None]
NUMBERS += [float("nan"), float("inf"), float("-inf")]


def make_view(workspace, rows):
    with workspace.write() as cursor:
        cursor.execute("""
            CREATE TABLE odd (n INTEGER, name VARCHAR, x DOUBLE, "order" BOOLEAN, note VARCHAR);
            CREATE VIEW results.odd AS FROM main.odd
        """)
        for row in rows:
            cursor.execute("INSERT INTO odd VALUES (?, ?, ?, ?, ?)", row)


@pytest.mark.parametrize("count", [0, len(TEXTS)])
@pytest.mark.parametrize("row_format", RowFormat)
def test_a_view_is_printed_as_python_prints_its_rows(
    workspace, capsys, monkeypatch, row_format, count
):
    monkeypatch.setattr(console, "_PARTS_AT_ONCE", 4)
    rows = [
        (-(7**n) if n < 9 else None, text, NUMBERS[n % 15], [True, False, None][n % 3], TEXTS[-n])
        for n, text in enumerate(TEXTS[:count])
    ]
    make_view(workspace, rows)
    with workspace.read() as cursor:
        columns, records = list(view_columns(cursor, "odd")), view_records(cursor, "odd")
    print_rows(columns, records, row_format)
    expected = capsys.readouterr().out
    print_view(workspace, "odd", None, row_format)
    assert capsys.readouterr().out == expected


def test_a_carriage_return_and_nan_can_be_read_back(workspace, capsys):
    make_view(workspace, [(1, "a\rb", float("nan"), True, "")])
    print_view(workspace, "odd", None, RowFormat.CSV)
    [row] = csv.DictReader(io.StringIO(capsys.readouterr().out, newline=""))
    assert row["name"] == "a\rb"
    print_view(workspace, "odd", None, RowFormat.JSON)
    assert json.loads(capsys.readouterr().out)[0]["x"] is None


@pytest.mark.parametrize(
    "name", ["masks", "photo_scores", "photo_predictions", "evaluation_photos", "suspects"]
)
def test_the_views_that_grow_with_the_photos_take_the_quick_way(workspace, name):
    with workspace.read() as cursor:
        assert set(view_columns(cursor, name).values()) <= PRINTABLE_TYPES


def test_lists_and_downloads_can_be_read_back_too(capsys):
    rows = [{"name": "a\r=1+1", "values": [0.5, float("nan")], "tags": ["x", 'a "b"']}]
    print_rows(["values"], rows, RowFormat.JSON)
    assert json.loads(capsys.readouterr().out) == [{"values": [0.5, None]}]
    print_rows(["name", "tags"], rows, RowFormat.CSV)
    for text in capsys.readouterr().out, table_file(pd.DataFrame(rows), "csv").decode():
        [row] = csv.DictReader(io.StringIO(text, newline=""))
        assert (row["name"], json.loads(row["tags"])) == ("a\r=1+1", ["x", 'a "b"'])
