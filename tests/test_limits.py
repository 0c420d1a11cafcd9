"""A small file that holds too much is refused by its count, before anything is made of it."""

import io
import json
import tarfile
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from reread import RereadError, read_examples, read_questions
from reread.core import limits
from reread.formats import inputs, read_passages

HEADER, ROW = ["question", "A", "B", "answer"], ["Why?", "x", "y", "A"]
RECORD = {"question": "Why?", "options": ["x", "y"], "correct": [0]}


def ods(rows, cell="x", across=1):
    def row(texts, times, across=1):
        opening = f'<table:table-cell table:number-columns-repeated="{across}">'
        cells = "".join(f"{opening}<text:p>{text}</text:p></table:table-cell>" for text in texts)
        return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'

    table = row(HEADER, 1) + row(["Why?", cell, "y", "A"], rows, across) + row([], 1_048_000)
    xml = f'<d xmlns:table="t" xmlns:text="x"><table:table table:name="S">{table}</table:table></d>'
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": xml})


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, text in members.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text))
    return data.getvalue()


def xlsx(rows, cell="x"):
    book = openpyxl.Workbook()
    for row in [HEADER, *[["Why?", cell, "y", "A"]] * rows]:
        book.active.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def parquet(rows, cell="x"):
    table = pyarrow.Table.from_pylist([RECORD | {"options": [cell, "y"]}] * rows)
    pyarrow.parquet.write_table(table, data := io.BytesIO())
    return data.getvalue()


def csv(rows):
    return (",".join(HEADER) + "\n" + '"Why,\nwhy\nand why?",x,y,A\n\n' * rows).encode()


FILES = {
    "a.ods": ods,
    "a.xlsx": xlsx,
    "a.parquet": parquet,
    "a.csv": csv,
    "a.jsonl": lambda rows: f"{json.dumps(RECORD | {'meta': {'a': 1}})}\n".encode() * rows,
    "a.json": lambda rows: json.dumps([RECORD] * rows, indent=1).encode(),
    "a.gift": lambda rows: b"Why? {=x ~y}\n\n" * rows,
    "a.zip": lambda rows: zipped({f"{n}.csv": csv(rows // 10) for n in range(10)}),
    "b.zip": lambda rows: zipped({f"{n}.ods": ods(rows // 10) for n in range(10)}),
    "a.tgz": lambda rows: tarred({f"{n}.csv": csv(rows // 10) for n in range(10)}),
}


@pytest.mark.parametrize("name", FILES)
def test_rows_are_counted_before_they_are_read(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "ROWS", 100)
    (path := tmp_path / name).write_bytes(FILES[name](90))
    assert len(read_questions(path)) == 90
    path.write_bytes(FILES[name](110))
    monkeypatch.setattr(inputs, "Input", None)  # every reading of a file starts from one
    with pytest.raises(RereadError, match="limit of 100 rows"):
        read_questions(path)
    if name != "a.gift":
        with pytest.raises(RereadError, match="limit of 100 rows"):
            read_examples(path, "classification")


@pytest.mark.parametrize("name", ["a.ods", "a.xlsx", "a.parquet"])
def test_a_text_that_is_stored_once_counts_each_time(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "TEXT_BYTES", 2**20)
    (path := tmp_path / name).write_bytes(FILES[name](100, "x" * 20_000))
    assert path.stat().st_size < 50_000
    with pytest.raises(RereadError, match="limit of 1 MB of text"):
        read_questions(path)


@pytest.mark.parametrize(
    ("data", "limit"), [(ods(3_000_000), "1,000,000 rows"), (ods(900_000, across=4000), "1024 MB of text")]
)
def test_the_real_limits(tmp_path, data, limit):
    (path := tmp_path / "a.ods").write_bytes(data)
    with pytest.raises(RereadError, match=f"limit of {limit}"):
        read_questions(path)


def test_a_typed_test_that_is_too_long_is_told_its_limit_and_is_still_a_text(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 2**20)
    (path := tmp_path / "a.txt").write_text(f"1. Why{' so' * 1000}?\nA. x\nB. y\nAnswer: A\n\n" * 400)
    with pytest.raises(RereadError, match="limit of 1 MB of text"):
        read_questions(path)
    assert read_passages(path)


@pytest.mark.parametrize(
    ("name", "data", "limit"),
    [
        ("a.ods", ods(90, '<text:s text:c="1000"/>' * 20), "1 MB of text"),
        ("a.tsv", b'question\tA\tB\nA 5" nail?\tx\ty\n' + b"Why?\tx\ty\n" * 200, "100 rows"),
        ("a.csv", csv(1) + b",,,\n" * 600, "500 lines"),
        ("a.csv", b"passage,question,A,B\n" + b"Owls hoot. " * 2000 + b",Why?,x,y\n" * 90, "1 MB of text"),
    ],
)
def test_what_hides_its_size_is_counted_too(tmp_path, monkeypatch, name, data, limit):
    monkeypatch.setattr(limits, "ROWS", 100)
    monkeypatch.setattr(limits, "TEXT_BYTES", 2**20)
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(RereadError, match=f"limit of {limit}"):
        read_questions(path)
