"""Which format and which encoding a file is taken to be in, and how the user overrides the format."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reread import RereadError, read_examples, read_questions
from reread.formats import read_passages, registry
from reread.formats.options import FORMAT_NAMES
from reread.formats.prose import read_prose
from reread.formats.sources import decode

CASES = Path(__file__).parent / "cases"
FILES = {
    "aiken": "aiken.txt",
    "blackboard": "blackboard.txt",
    "csv": "blooket.csv",
    "docx": "typed-test.docx",
    "gift": "gift.txt",
    "json": "sciq.json",
    "jsonl": "boolq.jsonl",
    "logiqa": "logiqa.txt",
    "moodle": "moodle.xml",
    "qti": "canvas-qti.xml",
    "quail-xml": "quail.xml",
    "typed": "typed-test.docx",
    "xlsx": "kahoot.xlsx",
    "xml": "moodle.xml",
}
OWLS = "Owls hunt at night. They eat mice and frogs.\n\n"


@pytest.fixture
def file(tmp_path):
    def write(content, name="file.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_the_names_are_those_of_the_registry():
    assert sorted(FORMAT_NAMES) == sorted(registry.BY_NAME)


@pytest.mark.parametrize("name", FILES)
def test_naming_the_right_format_changes_nothing(name):
    assert read_questions(CASES / FILES[name], format=name) == read_questions(CASES / FILES[name])


@pytest.mark.parametrize("name", FORMAT_NAMES)
def test_naming_a_wrong_format_is_an_error_that_names_the_file(name):
    wrong = CASES / ("blooket.csv" if name in ("typed", "aiken", "text2qti") else "aiken.txt")
    with pytest.raises(RereadError, match=wrong.name):
        read_questions(wrong, format=name)


def test_the_errors_of_a_named_format():
    with pytest.raises(RereadError, match=r"Unknown format 'gif'\. Did you mean 'gift'"):
        read_questions(CASES / "gift.txt", format="gif")
    for name in ("aiken.txt", "kahoot.xlsx"):
        with pytest.raises(RereadError, match=r"is not in the format 'gift'\. Leave `format` out"):
            read_questions(CASES / name, format="gift")
    with pytest.raises(RereadError, match="is for files"):
        read_questions([{"options": ["a", "b"]}], format="gift")


def test_a_named_format_outweighs_the_guess(file):
    path = file(OWLS * 5 + "Owls fly. {T}\n")
    with pytest.raises(RereadError):
        read_questions(path)
    assert read_questions(path, format="gift")[0].correct == (0,)
    path = file(OWLS * 60 + "1. Bring these:\na) a pen\nb) a map\n")
    assert read_questions(path, format="typed")[0].options == ("a pen", "a map")


def test_a_named_format_picks_its_files_in_a_folder(file):
    file("Why? {=x ~y}\n", "a.txt")
    path = file("question,A,B\nHow?,x,y\n", "b.csv")
    assert [question.question for question in read_questions(path.parent, format="gift")] == ["Why?"]


def test_a_published_set_is_read_by_its_name_or_as_json(file):
    record = {"id": "high1", "article": "A.", "questions": ["Q?"], "options": [["a", "b"]], "answers": ["A"]}
    path = file(json.dumps(record))
    expected = read_questions(path)
    assert read_questions(path, format="race") == read_questions(path, format="json") == expected
    assert read_questions([record], format="race") == expected


def test_examples_take_the_formats_of_tables(file):
    path = file('["draft"]\ntext,label\nGood.,yes\n')
    assert read_examples(path, "classification", format="csv")[0].text == "Good."
    with pytest.raises(RereadError, match="is not in the format 'xlsx'"):
        read_examples(path, "classification", format="xlsx")
    with pytest.raises(RereadError, match="Unknown format of examples 'gift'"):
        read_examples(path, "classification", format="gift")


@pytest.mark.parametrize(
    "opening",
    ["Owls\nQuiz\nRead each question, then answer it.\nGood luck\n\n", "Unit 4\nUnit\na, b\nName:\n\n"],
)
def test_a_typed_test_is_not_taken_for_dprd(file, opening):
    (question,) = read_questions(file(f"{opening}1. When?\nA. at noon\nB. at night\nAnswer: B\n"))
    assert (question.question, question.correct) == ("When?", (1,))


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    ("stem", "last"),
    [
        ("Is {T} a set?", "no"),
        ("Which is in {T}", "no"),
        ("Which is a set?", "{F}"),
        ("What does {=SUM(A1:A3)} give?", "{=A1}"),
        ("What does {=a ~b} mean?", "no"),
    ],
)
def test_a_typed_test_with_braces_is_not_taken_for_gift(file, stem, last, gap):
    (question,) = read_questions(file(f"1. {stem}{gap}A. yes\nB. {last}\n"))
    assert (question.question, question.options) == (stem, ("yes", last))


@pytest.mark.parametrize("text", ["The set {T} has one member.", OWLS * 4 + "We call it {T}."])
def test_a_text_with_braces_is_not_taken_for_gift(file, text):
    with pytest.raises(RereadError, match="no numbered questions"):
        read_questions(file(text))
    assert "{T}" in read_passages(file(text))[-1]


@pytest.mark.parametrize(
    "text",
    [
        "Owls fly. {T}",
        "A. Lincoln was tall. {TRUE#He was.}",
        "Owls {~swim =fly} at night.",
        "Which hold?\na) Owls fly.\nb) Cats fly.\n{=only a ~only b}",
        "Which?{\n=A. owls\n~B. cats\n}",
    ],
)
def test_plain_gift_is_still_gift(file, text):
    assert len(read_questions(file(text))[0].correct) == 1


@pytest.mark.parametrize(
    ("encoding", "stem", "options"),
    [
        ("cp1252", "What’s Tom’s dog called?", ("It’s Rex", "It’s Max")),
        ("cp1252", "Où est l’élève après le déjeuner ?", ("à l’école", "près du château")),
        ("cp1252", "Wo schläft der große Bär?", ("in der Höhle", "draußen")),
        ("cp1252", "¿Dónde está el niño?", ("en el jardín", "en la montaña")),
        ("cp1250", "Dokąd pobiegł mały żółty pies, gdy zaczął padać deszcz?", ("na łąkę", "pod duży dąb")),
        ("cp1251", "Где живёт Маша?", ("в горах", "у реки")),
        ("cp1253", "Πού κοιμάται η γάτα το βράδυ;", ("στον κήπο", "στο σπίτι")),
        ("gb18030", "小明每天早上在哪里看书？", ("在学校", "在家里")),
        ("cp932", "ねこはどこで寝ていますか？", ("学校の庭", "かごの中")),
    ],
)
def test_a_code_page_is_read_and_named(file, caplog, encoding, stem, options):
    typed = "1. {}\r\nA. {}\r\nB. {}\r\nAnswer: A\r\n".format(stem, *options)
    table = 'question,A,B,answer\r\n"{}",{},{},A\r\n'.format(stem, *options)
    for text in (typed, table):
        for saved_as in (encoding, "utf-8", "utf-16"):
            caplog.clear()
            (question,) = read_questions(file(text.encode(saved_as)))
            assert (question.question, question.options) == (stem, options)
            assert (f"is read as {encoding}." in caplog.text) == (saved_as == encoding)
    assert stem in read_prose(file(typed.encode(encoding)))


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_utf8_is_utf8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "data", [b"\0" * 100, b"GIF89a\1\0\1\0\x80\0\0\xff\xff\xff\0\0\0!", bytes(range(256))]
)
def test_a_binary_file_is_refused(file, data):
    with pytest.raises(RereadError, match="bytes that text does not"):
        read_questions(file(data))
