"""Reading examples: people's own tables, and GLUE, SNLI, SciTail and DPRD as published."""

import json
from collections import Counter

import openpyxl
import pytest

from reread import Example, RereadError, read_examples, read_questions

REVIEWS = [("Fine, and cheap.", "good"), ('It said "never" twice', "bad"), ("None", "good")]


def pairs(examples):
    return [(example.text, example.label) for example in examples]


@pytest.mark.parametrize(
    "text",
    [
        'review,sentiment\n"Fine, and cheap.",good\n"It said ""never"" twice",bad\nNone,good\n',
        'Text\tLabel\nFine, and cheap.\tgood\nIt said "never" twice\tbad\nNone\tgood\n',
        'Mine;\r\n\r\nClass;Text\r\ngood;Fine, and cheap.\r\nbad;"It said ""never"" twice"\r\ngood;None',
        "\n".join(json.dumps({"sentence": text, "category": label}) for text, label in REVIEWS),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tables_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "reviews.csv").write_bytes(text.encode(encoding))
    assert pairs(read_examples(tmp_path / "reviews.csv", "classification")) == REVIEWS


def test_a_workbook_and_named_columns(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Was", "Is", "Close"), ("a cat", "the cat", 4.5), ("a cat", "a tax", 0)]:
        book.active.append(row)
    book.save(tmp_path / "pairs.xlsx")
    with pytest.raises(RereadError, match=r"columns={'text': 'NAME', 'second': 'NAME', 'label'"):
        read_examples(tmp_path / "pairs.xlsx", "similarity")
    columns = {"text": "was", "second": "is", "label": "close"}
    found = read_examples(tmp_path / "pairs.xlsx", "similarity", columns=columns)
    assert [(e.text, e.second, e.label) for e in found] == [
        ("a cat", "the cat", "4.5"),
        ("a cat", "a tax", "0"),
    ]


@pytest.mark.parametrize(
    ("text", "task", "message"),
    [
        ("premise,hypothesis,label\na,b,yes\n", "classification", "are a pair of texts"),
        ("text,label\nFine, and cheap,good\n", "classification", "row 2: It has 3 cells"),
        ("text,label\n,good\n", "classification", "row 2: Column 'text' is empty"),
        ("text,label\n", "classification", "no examples"),
        ("text,label\na,b\n", "clasification", "Did you mean 'classification'"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, task, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(RereadError, match=message):
        read_examples(tmp_path / "bad.csv", task)


def test_minus_one_is_a_label_except_in_the_hubs_test_sets():
    assert read_examples([{"text": "no", "label": -1}], "classification")[0].label == "-1"
    assert read_examples([{"sentence": "no", "label": -1, "idx": 0}], "classification")[0].label is None


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx"])
def test_what_convert_writes_reads_back(tmp_path, cli, suffix):
    rows = [{"id": "a", "premise": "=1+1", "hypothesis": 'say "2"', "label": "+1"}]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    assert (
        cli("convert", tmp_path / "in.json", "--task", "entailment", "-o", tmp_path / f"o.{suffix}").code == 0
    )
    expected = Example(id="a", text="=1+1", second='say "2"', label="+1")
    assert read_examples(tmp_path / f"o.{suffix}", "entailment") == [expected]


def test_a_glue_folder_is_read_without_its_sources(tmp_path):
    (tmp_path / "original").mkdir()
    for name in ("train.tsv", "dev.tsv", "original/in_domain_train.tsv"):
        (tmp_path / name).write_text(f"gj04\t1\t\tFrom {name}\n")
    assert pairs(read_examples(tmp_path, "classification", split="train")) == [("From train.tsv", "1")]


def test_snli_rows_of_either_width_end_in_their_label(tmp_path):
    rows = [
        "index\tsentence1\tsentence2\tlabel1\tlabel2\tgold_label",
        "0\ta\tb\tx\tneutral",
        "1\tc\td\tx\ty\t-",
    ]
    (tmp_path / "dev.tsv").write_text("\n".join(rows))
    assert pairs(read_examples(tmp_path / "dev.tsv", "entailment")) == [("a", "neutral"), ("c", None)]


def test_a_sample_is_the_same_every_time_and_not_the_start():
    rows = [{"text": str(number)} for number in range(100)]
    first, second = (read_examples(rows, "classification", sample=5) for _ in range(2))
    assert first == second != read_examples(rows, "classification", limit=5)
    assert len(first) == 5


@pytest.mark.parametrize(
    ("name", "task", "train", "dev"),
    [
        ("CoLA", "classification", 8551, 1043),
        ("SST-2", "classification", 67349, 872),
        ("MRPC", "similarity", 3668, 408),
        ("STS-B", "similarity", 5749, 1500),
        ("RTE", "entailment", 2490, 277),
    ],
)
def test_glue_counts(data, name, task, train, dev):
    for split, count in (("train", train), ("dev", dev)):
        found = read_examples(data / "glue" / name, task, split=split)
        assert sum(example.label is not None for example in found) == count


@pytest.mark.parametrize(
    ("name", "task", "labels"),
    [
        ("MNLI/dev_matched.tsv", "entailment", "contradiction entailment neutral"),
        ("SNLI/train.tsv", "entailment", "contradiction entailment neutral"),
        ("snli_1.0_dev.first200.jsonl", "entailment", "contradiction entailment neutral"),
        ("QNLI/train.tsv", "entailment", "entailment not_entailment"),
        ("scitail_1.0.sample.tsv", "entailment", "entails neutral"),
        ("QQP/train.tsv", "similarity", "0 1"),
    ],
)
def test_the_other_published_sets(data, name, task, labels):
    path = data / "glue" / "samples" / name
    found = read_examples(path, task)
    assert sorted({example.label for example in found} - {None}) == labels.split()
    assert len(found) == path.read_text().count("\n") - ("/" in name)
    assert not any("(ROOT" in example.text + example.second for example in found)


def test_dprd(tmp_path):
    blocks = [
        "When it rained the hen hid from the fox as it was hungry.\nit\nthe hen,the fox\nthe fox",
        "The dog bit Sam because his hand came close.\nhis\nThe dog, Sam\nSam",
    ]
    (tmp_path / "test.c.txt").write_text("\n\n".join(blocks) + "\n\n")
    assert [(q.question, q.options, q.correct) for q in read_questions(tmp_path / "test.c.txt")] == [
        ("When it rained the hen hid from the fox as _ was hungry.", ("the hen", "the fox"), (1,)),
        ("The dog bit Sam because _'s hand came close.", ("the dog", "Sam"), (1,)),
    ]


def test_dprd_counts(data):
    for split, count in (("train", 1322), ("test", 564)):
        assert Counter(len(q.options) for q in read_questions(data / "dprd", split=split)) == {2: count}
