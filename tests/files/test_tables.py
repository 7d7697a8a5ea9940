"""Reading and writing delimited text."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from graphval.base.errors import InputError
from graphval.files import body, opening
from graphval.files.layout import MAX_CELL
from graphval.files.tables import read_cells, read_table
from graphval.files.writing import check_writable, protect, unprotect, write_table

SHEET = "key,answer\n007,NA\nb c,\n"


def read(tmp_path, content, name="sheet.csv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, ["key", "answer"], **options)


@pytest.mark.parametrize(
    "content",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.replace("\n", "\r"),
        SHEET.replace(",", ";"),
        SHEET.replace(",", "\t"),
        SHEET.replace(",", " , "),
        SHEET.replace("\n", ",\n") + ",,\n,,\n",
        "sep=;\n" + SHEET.replace(",", ";"),
        'Answer key, "final" version\n\n' + SHEET,
        "Audit;;\nKey;4711;\n;;\n KEY ;Answer;note\n007;NA;1,5\n \nb c;;2,5",
        '"answer","key"\n"NA","007"\n"","b c"\n',
        "key,answer\n007,NA\nb c\n",
    ],
)
def test_every_way_of_saving_gives_the_same_cells(tmp_path, content):
    assert read(tmp_path, content)[["key", "answer"]].to_numpy().tolist() == [["007", "NA"], ["b c", ""]]


def test_rows_keep_their_line_numbers(tmp_path):
    table = read(tmp_path, 'Title\nkey,answer\n\n1,"two\n\n# lines"\n# 2,b\n')
    assert table["answer"].to_dict() == {4: "two\n\n# lines", 7: "b"}


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compressed_files_are_read_unless_cut_off(tmp_path, suffix, module):
    packed = module.compress(SHEET.encode())
    assert len(read(tmp_path, packed, f"sheet.csv.{suffix}")) == 2
    with pytest.raises(InputError, match="whole"):
        read(tmp_path, packed[:-9], f"sheet.csv.{suffix}")


def test_another_encoding_must_be_named(tmp_path):
    content = "key,answer\n1,café\n".encode("cp1252")
    assert read(tmp_path, content, encoding="cp1252")["answer"].tolist() == ["café"]
    with pytest.raises(InputError, match=r"line 2.*--encoding"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ('key,answer\n1,"Al \\"Ace\\" Roe"\n', "line 2, has a backslash"),
        ("id,class\n1,a\n", "no header with the columns"),
        ("key,answer,Answer\n1,a,b\n", "two columns"),
        ("key,answer\n1,a\n2,b,c\n", "line 3"),
        ("key,answer\n2,b,c\n", "line 2"),
        ('key,answer\n1,"a\n2,b\n', "line 2, has a quote"),
        (SHEET.encode("utf-16-le"), "UTF-16"),
        pytest.param("key,answer\n1," + "x" * (MAX_CELL + 1), "characters", id="long cell"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_archives_past_the_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_ALWAYS_ALLOWED", 10**6)
    with pytest.raises(InputError, match="500 times"):
        read(tmp_path, bz2.compress(b"\n" * 2 * 10**6), "sheet.csv.bz2")
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.csv", SHEET)
        archive.writestr("b.csv", SHEET)
    with pytest.raises(InputError, match="2 files"):
        read_table(tmp_path / "two.zip")


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.csv.gz", "t.tsv.xz", "t.csv.zip", "t.parquet"])
def test_a_written_table_reads_back(tmp_path, name):
    frame = pd.DataFrame({"key": ["007", 8, "=1+1"], "answer": ["-x", None, 'a,"b"'], "n": [-1.5, 2.5, 3.5]})
    write_table(frame.set_index("key"), tmp_path / name)
    table = read_table(tmp_path / name, ["key"]).map(unprotect)
    assert table.to_numpy().tolist() == [["007", "-x", "-1.5"], ["8", "", "2.5"], ["=1+1", 'a,"b"', "3.5"]]
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_formulas_are_protected_and_numbers_are_not(tmp_path):
    write_table(pd.DataFrame({"=a": ["=1+1", "+x", "@x", "-x", "-5", "'tis"], "n": -1}), tmp_path / "t.csv")
    expected = ["'=a,n", "'=1+1,-1", "'+x,-1", "'@x,-1", "'-x,-1", "-5,-1", "'tis,-1"]
    assert (tmp_path / "t.csv").read_text().splitlines() == expected


@given(st.text("'=+-@ \t1a"))
def test_protection_is_reversible_with_or_without_its_quote(text):
    assert unprotect(protect(text)) == text
    assert text.startswith("'") or unprotect(text) == text


@given(st.lists(st.text("a1 ,;\t|\"'=#\né", min_size=1, max_size=5), min_size=1, max_size=5), st.sampled_from("ct"))
def test_any_text_survives_a_round_trip(tmp_path_factory, answers, letter):
    path = tmp_path_factory.getbasetemp() / f"round.{letter}sv"
    path.unlink(missing_ok=True)
    write_table(pd.DataFrame({"key": range(len(answers)), "answer": answers}), path)
    assert [unprotect(cell) for cell in read_table(path, ["key", "answer"], trim=False)["answer"]] == answers


@pytest.mark.parametrize("name", ["absent/t.csv", "folder.csv", "t.xlsx"])
def test_an_unwritable_path_is_refused_beforehand(tmp_path, name):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(InputError, match="Cannot"):
        check_writable(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    class Unprintable:
        def __str__(self):
            raise OSError(28, "No space left on device")

    (path := tmp_path / "t.csv").write_text("old")
    with pytest.raises(InputError, match="No space"):
        write_table(pd.DataFrame({"a": [1, Unprintable()]}), path)
    assert [found.read_text() for found in tmp_path.iterdir()] == ["old"]


_LINES = st.lists(
    st.sampled_from(["a", "", " ", "#b", "# c", '"d,e"', '"f\ng,h\ni"', '""""', ' "j"', '"', 'k"']), max_size=3
)


@given(st.lists(_LINES, max_size=6), st.sampled_from(", \t"), st.sampled_from([0, 100]))
def test_arrow_reads_each_line_as_the_csv_module_does(tmp_path_factory, rows, separator, counted):
    path = tmp_path_factory.getbasetemp() / "lines.csv"
    path.write_text("\n".join(separator.join(row) for row in [[f"sep={separator}"], ["x", "y"], *rows]))

    def cells():
        try:
            found = read_cells(path, lambda row: row == ["x", "y"], None, pad=True, comments=True)
        except InputError as error:
            return str(error)
        return found.lines.tolist(), [[cell.strip() for cell in column.to_pylist()] for column in found.columns]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(body, "_MOST_COUNTED", counted)
        quick = cells()
        patch.setattr(body, "_plain", lambda lines, *_: np.zeros(len(lines), bool))
        assert quick == cells()
