"""The published formats: made-up rows in each shape, and the real files where they are present."""

import gzip
import io
import json
import sys
import tarfile
import zipfile
from collections import Counter

import datasets
import pytest

from reread import RereadError, read_questions
from reread.core import limits

RACE = {
    "id": "middle7.txt",
    "article": "Owls hoot.",
    "questions": ["Owls  _  .", "Who?"],
    "options": [["moo", "hoot"], ["owls", "cats"]],
    "answers": ["B", "A"],
}
CHOICES = [{"text": "moo", "label": "1"}, {"text": "hoot", "label": "2"}]
SENTENCES = {f"input_sentence_{n}": text for n, text in enumerate(["Owls", "hoot", "at", "night."], 1)}
ANSWERS = [{"text": "moo", "label": 0}, {"text": "hoot", "label": 1}]
FLAT = [
    {
        "paragraph": "Owls hoot.",
        "question": "Q?",
        "answer": a["text"],
        "label": a["label"],
        "idx": {"paragraph": 3, "question": 0},
    }
    for a in ANSWERS
]
SHAPES = {
    "race on the hub": (
        [
            {
                "example_id": "high7.txt",
                "article": "Owls hoot.",
                "question": "Q?",
                "options": ["moo", "hoot"],
                "answer": "B",
            }
        ],
        "high7-1",
    ),
    "arc": ([{"id": "x", "question": {"stem": "Q?", "choices": CHOICES}, "answerKey": "2"}], "x"),
    "openbookqa on the hub": (
        [
            {
                "id": "x",
                "question_stem": "Q?",
                "choices": {"text": ["moo", "hoot"], "label": ["A", "B"]},
                "answerKey": "B",
            }
        ],
        "x",
    ),
    "story cloze on the hub": (
        [
            {
                "story_id": "x",
                **SENTENCES,
                "sentence_quiz1": "moo",
                "sentence_quiz2": "hoot",
                "answer_right_ending": 2,
            }
        ],
        "x",
    ),
    "superglue": (
        [
            {
                "idx": 3,
                "passage": {
                    "text": "Owls hoot.",
                    "questions": [{"idx": 0, "question": "Q?", "answers": ANSWERS}],
                },
            }
        ],
        "3==0",
    ),
    "superglue on the hub": (FLAT, "3==0"),
    "dream on the hub": (
        [
            {
                "id": 0,
                "dialogue_id": "5-1",
                "dialogue": ["M: Hi."],
                "question": "Q?",
                "choice": ["moo", "hoot"],
                "answer": "hoot",
            }
        ],
        "5-1-1",
    ),
    "mcscript on the hub": (
        [{"id": "x", "text": "Owls hoot.", "question": "Q?", "choices": ["moo", "hoot"], "label": "B"}],
        "x",
    ),
}


@pytest.mark.parametrize("container", ["jsonl", "gzip", "parquet", "save_to_disk", "dataset"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_read_from_each_container(tmp_path, shape, container):
    rows, name = SHAPES[shape]
    dataset, path = (
        datasets.Dataset.from_list(rows),
        tmp_path / ("rows.gz" if container == "gzip" else "rows"),
    )
    lines = "\n".join(map(json.dumps, rows)).encode()
    write = {"parquet": dataset.to_parquet, "save_to_disk": dataset.save_to_disk}.get(container)
    if write:
        write(path)
    else:
        path.write_bytes(gzip.compress(lines) if container == "gzip" else lines)
    (question,) = read_questions(dataset if container == "dataset" else path)
    assert (question.id, question.options, question.correct) == (name, ("moo", "hoot"), (1,))
    assert question.multiple == shape.startswith("superglue")


def test_a_dataset_dict_has_splits(tmp_path):
    rows = SHAPES["arc"][0]
    parts = datasets.DatasetDict(
        train=datasets.Dataset.from_list(rows * 2), validation=datasets.Dataset.from_list(rows)
    )
    parts.save_to_disk(tmp_path / "set")
    assert [len(read_questions(source, split="dev")) for source in (parts, tmp_path / "set")] == [1, 1]


def race_archive(path):
    files = {f"RACE/{split}/middle/7.txt": json.dumps(RACE).encode() for split in ("train", "test")}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in (files | {"__MACOSX/RACE/test/._7.txt": b"\0"}).items():
                archive.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return path


@pytest.mark.parametrize("name", ["race.tar.gz", "race.zip"])
def test_an_archive_is_read_in_place(tmp_path, monkeypatch, name):
    path = race_archive(tmp_path / name)
    first, second = read_questions(path, split="test")
    assert (first.id, first.question, first.correct, first.group, second.correct) == (
        "middle7-1",
        "Owls  _  .",
        (1,),
        "middle",
        (0,),
    )
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(RereadError, match=r"several splits: test, train. Choose one with `split`"):
        read_questions(path)
    with pytest.raises(RereadError, match="no split 'dev'"):
        read_questions(path, split="dev")
    with monkeypatch.context() as patch, pytest.raises(RereadError, match="unpacks to more than"):
        patch.setattr(limits, "UNPACKED_BYTES", 100)
        read_questions(path, split="test")
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(RereadError, match="damaged, cut short"):
        read_questions(path, split="test")


def test_mctest_has_escapes_prefixes_and_a_key_file(tmp_path):
    questions = ["one: Who?", "None", "b", "c", "d"] * 4
    (tmp_path / "mc.tsv").write_bytes(
        "\t".join(["mc.0", "Author: 1", 'He said "hi.\\newline\\tabBye', *questions]).encode() + b"\r\n"
    )
    assert read_questions(tmp_path / "mc.tsv")[0].correct is None
    (tmp_path / "mc.ans").write_bytes(b"A\tB\tC\tD\r\n")
    found = read_questions(tmp_path / "mc.tsv")
    assert [question.correct for question in found] == [(0,), (1,), (2,), (3,)]
    assert (found[0].passage, found[0].question, found[0].options[0]) == (
        'He said "hi.\n\tBye',
        "Who?",
        "None",
    )
    (tmp_path / "mc.ans").write_text("A\tB\tC\tD\n" * 2)
    with pytest.raises(RereadError, match=r"1 stories, and its \.ans file has 2"):
        read_questions(tmp_path / "mc.tsv")


def test_xml_entities_are_never_expanded(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<?xml version="1.0"?><!DOCTYPE data [<!ENTITY a "aaa">]><data>&a;</data>'
    )
    with pytest.raises(RereadError, match="not XML that can be read"):
        read_questions(tmp_path / "a.xml")


@pytest.mark.parametrize("depth", [limits.NESTING + 2, 100_000])
def test_deep_nesting_is_refused(tmp_path, depth):
    (tmp_path / "deep.json").write_text("[" * depth + "]" * depth)
    with pytest.raises(RereadError, match="nested deeper"):
        read_questions(tmp_path / "deep.json")


@pytest.mark.parametrize(("name", "pack"), [("big.csv", bytes), ("big.csv.gz", gzip.compress)])
def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    (tmp_path / name).write_bytes(pack(b"a" * 2000))
    with pytest.raises(RereadError, match="over the limit"):
        read_questions(tmp_path / name)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    (tmp_path / "a.parquet").write_bytes(b"PAR1")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(RereadError, match=r"\[parquet\]"):
        read_questions(tmp_path / "a.parquet")


COUNTS = [
    (
        "mctest",
        {
            "mc160.train": 280,
            "mc160.dev": 120,
            "mc160.test": 240,
            "mc500.train": 1200,
            "mc500.dev": 200,
            "mc500.test": 600,
        },
    ),
    ("arc/ARC-Easy", {"train": 2251, "dev": 570, "test": 2376}),
    ("arc", {"challenge/train": 1119, "challenge/dev": 299, "challenge/test": 1172}),
    ("openbookqa", {"train": 4957, "dev": 500, "test": 500}),
    ("mcscript", {"train": 9731, "dev": 1411, "test": 2797}),
    ("storycloze", {"val": 1871, "test": 1871}),
    ("multirc", {"train": 5131, "dev": 953}),
    ("multirc/superglue/val.jsonl", {None: 953}),
    ("dream", {"dev": 2040, "test": 2041}),
    ("hub-exports/openbookqa-validation", {None: 500}),
    ("race/RACE.tar.gz", {"train": 87866, "dev": 4887}),
]


@pytest.mark.parametrize(("path", "counts"), COUNTS)
def test_the_real_counts_come_out(data, path, counts):
    for split, count in counts.items():
        questions = read_questions(data / path, split=split)
        assert len({question.id for question in questions}) == len(questions) == count
        assert all(question.correct is not None for question in questions)


def test_the_hubs_exports_equal_the_publishers_files(data):
    race = read_questions(data / "race", split="test")
    assert Counter(question.group for question in race) == {"middle": 1436, "high": 3498}
    originals = [
        *race,
        *read_questions(data / "arc", split="dev"),
        *read_questions(data / "openbookqa/dev.jsonl"),
    ]
    known = {(q.id, q.passage, q.question, q.options, q.correct) for q in originals}
    exports = [q for path in (data / "hub-exports").glob("*.jsonl") for q in read_questions(path)]
    assert len(exports) == 80
    assert {(q.id, q.passage, q.question, q.options, q.correct) for q in exports} <= known
