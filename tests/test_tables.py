import csv
import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tellwise.errors import DataError
from tellwise.tables import Row, numbered_lines, parse_table, read_text


def parse(text):
    return parse_table(text, Path("t.csv"), lambda names: {"file_name", "text"} <= set(names))


def test_drops_the_bom_and_unifies_line_endings(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfcaf\xc3\xa9\r\nb\rc\n")
    assert read_text(tmp_path / "a.txt") == "café\nb\nc\n"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused(tmp_path, encoding):
    text = "cafe" if encoding == "utf-16-le" else "café"
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.raises(DataError, match=r"a\.txt .*save it as UTF-8"):
        read_text(tmp_path / "a.txt")


def test_unreadable_files_are_named(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"some text")[:-9])
    (tmp_path / "plain.gz").write_bytes(b"some text")
    for path in (tmp_path / "cut.gz", tmp_path / "plain.gz", tmp_path / "absent", tmp_path):
        with pytest.raises(DataError, match=f"cannot read .*{path.name}"):
            read_text(path)


def test_lines_break_only_at_newlines():
    assert list(numbered_lines("\n a\u2028b \n\nc")) == [(2, "a\u2028b"), (4, "c")]


def test_titles_empty_rows_and_header_spelling():
    table = parse('My photos, 2024\n;;\n File Name ;TEXT;\n\na.jpg; "x,\ny";\nb.jpg;1,2,3 \n')
    assert table.columns == ("file_name", "text")
    assert table.rows == (Row(5, ("a.jpg", "x,\ny")), Row(7, ("b.jpg", "1,2,3")))


@pytest.mark.parametrize("delimiter", "|;,\t")
def test_excel_names_the_delimiter(delimiter):
    table = parse("sep=@\nfile_name@text\na.jpg@x\n".replace("@", delimiter))
    assert table.rows == (Row(3, ("a.jpg", "x")),)


def test_no_header_no_table():
    assert parse("a,b\n1,2\n") is None


def test_an_unclosed_quote_does_not_swallow_rows():
    with pytest.raises(DataError, match="line 2: unbalanced quotes"):
        parse('file_name,text\na.jpg,"x\nb.jpg,y\n')


cells = st.text('ab ,;\t"é', min_size=1).map(str.strip).filter(bool)


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_reads_back_what_a_csv_writer_wrote(rows, delimiter):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerows([("file_name", "text"), *rows])
    assert [row.cells for row in parse(file.getvalue()).rows] == rows
