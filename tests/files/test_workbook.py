"""Excel workbooks read as the same table saved as CSV does."""

import datetime
import zipfile

import openpyxl
import pytest

from graphval.base.errors import InputError
from graphval.files.dataset import read_dataset
from graphval.files.sources import Reading
from graphval.files.tables import read_table


def workbook(path, formats=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell, number_format in formats:
        sheet[cell].number_format = number_format
    book.save(path)
    return path


def columns(path, **options):
    nodes = read_dataset(path, None, Reading(**options), needs_types=False).nodes
    return {"id": nodes.keys.to_pylist()} | {name: column.to_pylist() for name, column in nodes.properties.items()}


def test_a_workbook_gives_what_its_csv_gives(tmp_path):
    rows = [
        ["Accounts in March"],
        [],
        ["id", "amount", "open", "day", "postcode", "note"],
        [1, 1.234, True, datetime.datetime(2024, 3, 31), 2134, "two\nlines"],
        [2.0, 7, False, datetime.datetime(2024, 4, 1, 9, 30), 10001],
    ]
    book = workbook(tmp_path / "t.xlsx", [("E4", "00000")], About=[["Exported on Monday"]], Data=rows)
    (text := tmp_path / "t.csv").write_text(
        'id,amount,open,day,postcode,note\n1,1.234,true,2024-03-31,02134,"two\nlines"\n'
        "2,7,false,2024-04-01T09:30:00,10001,\n"
    )
    assert columns(book) == columns(text)
    assert columns(book)["postcode"] == ["02134", "10001"]


def test_a_number_keeps_its_value_beside_text_with_decimal_commas(tmp_path):
    book = workbook(tmp_path / "t.xlsx", Data=[["id", "number", "typed"], [1, 1.234, "12,5"]])
    assert columns(book) == columns(book, decimal=",") == {"id": ["1"], "number": [1.234], "typed": [12.5]}


def test_an_audit_sheet_is_indexed_by_its_rows(tmp_path):
    book = workbook(tmp_path / "t.xlsx", Sheet=[["Key", "Answer"], [7, "fraud"], [], ["007"]])
    assert read_table(book, ("key", "answer")).to_dict("index") == {
        2: {"key": "7", "answer": "fraud"},
        4: {"key": "007", "answer": ""},
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "is empty"),
        ([["id", "x"], [1, "=1+1"]], "formula in cell B2 has never been worked out"),
        ([["id"], [1], [], [1]], "row 4: the key `1` is on an earlier row"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        columns(workbook(tmp_path / "t.xlsx", Data=rows))


def test_a_file_that_is_no_workbook_is_refused(tmp_path):
    (path := tmp_path / "t.xlsx").write_text("id\n1\n")
    with pytest.raises(InputError, match="as an Excel workbook"):
        columns(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>')
    with pytest.raises(InputError, match="XML entities"):
        columns(path)
