"""What an output may overwrite, and what it may not."""

import gzip
import os

import pandas as pd
import pytest

import graphval as gv
from graphval.files.keeping import note_loaded
from graphval.files.writing import check_writable, write_table, write_text

FRAME = pd.DataFrame({"key": [1], "predicted": ["a"]})
WRITERS = (check_writable, lambda path: write_table(FRAME, path), lambda path: write_text("<html>", path))
SHEET = "key,answer\n1,\n2,café\n"


def assert_kept(path, message):
    before = path.read_bytes()
    for write in WRITERS:
        with pytest.raises(gv.InputError, match=f"Will not overwrite.*{message}"):
            write(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.csv", SHEET.encode()),
        ("s.csv", SHEET.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig")),
        ("s.csv", SHEET.replace("\n", "\r").encode("cp1252")),
        ("s.txt", SHEET.replace(",", "\t").encode("utf-16")),
        ("s.csv", b'Audit of May\n\n"Note"," Answer ","KEY"\n,a,1\n'),
        ("s.csv", b"key,answer,answer_2\n1,,a\n"),
        ("s.csv", b'key,answer\n1,"a\n2,b,c\n'),
        ("s.csv.gz", gzip.compress(SHEET.encode(), mtime=0)),
        ("s.parquet", pd.DataFrame({"key": [1, 2], "answer": [None, "a"]}).to_parquet()),
    ],
    ids=range(9),
)
def test_a_sheet_with_an_answer_is_kept(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert_kept(tmp_path / name, "answer")


@pytest.mark.parametrize("old", ["", "key,answer,note\n1, ,x\n", "key,predicted\n1,answer\n", "The key answer\nis 4\n"])
def test_other_files_are_overwritten_and_keep_their_mode(tmp_path, old):
    (path := tmp_path / "t.csv").touch(0o600)
    for write in WRITERS:
        path.write_text(old)
        write(path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("<html>", 0o600)


def test_a_loaded_file_is_kept_under_any_name_until_it_is_gone(tmp_path):
    (path := tmp_path / "nodes.csv").write_text("id\n1\n")
    (link := tmp_path / "link.csv").symlink_to(path)
    note_loaded(path)
    path.write_text("id\n1\n2\n")
    assert_kept(link, "loaded")
    path.unlink()
    for text in "ab":
        write_text(text, path)
    assert path.read_text() == "b"


def test_generate_may_repeat_itself_but_replaces_no_part_of_a_loaded_network(tmp_path):
    note_loaded(gv.generate(nodes=30).write(tmp_path, "csv.gz")["edges"])
    gv.generate(nodes=30).write(tmp_path, "csv.gz")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(gv.InputError, match=r"edges\.csv\.gz: data was loaded"):
        gv.generate(nodes=40).write(tmp_path, "csv.gz")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_text_goes_into_a_pipe_and_not_over_a_workbook(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text("page", pipe)
        assert reader.read() == "page"
    (book := tmp_path / "sheet.xlsx").write_bytes(b"PK")
    with pytest.raises(gv.InputError, match="spreadsheet"):
        write_text("page", book)
