"""What the layout of a PDF, and the parts of a Word file or a sheet, say about their text."""

import io
import textwrap

import docx
import fpdf
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw

from reread import RereadError, read_questions
from reread.formats import read_bytes
from reread.formats.prose import read_prose

FIRST = (
    "The river rises in the hills above the town and runs down through a narrow valley of old woods, "
    "where it turns the wheels of three mills before it slows and spreads over the plain and reaches the "
    "open sea at last."
)
SECOND = (
    "Salmon come up it every autumn to lay their eggs in the gravel of the upper streams, and people "
    "stand on the bridges for hours in the rain to watch them leap the weirs that were built long ago for "
    "the mills."
)
QUESTION = ["1. What comes up the river?", "A. salmon", "B. seals", "Answer: A"]


def saved(tmp_path, file):
    (path := tmp_path / "file.pdf").write_bytes(bytes(file.output()))
    return path


def new_pdf():
    file = fpdf.FPDF(unit="pt")
    file.set_font("helvetica", size=10)
    return file


def add_page(file, lines, top=120):
    file.add_page()
    for number, line in enumerate(lines):
        file.text(72, top + 13 * number, line)


@pytest.mark.parametrize("order", ["by column", "right column first", "by row"])
def test_columns_are_followed_however_they_are_stored(tmp_path, order):
    columns = [
        [(left, 120 + 13 * row, line) for row, line in enumerate(textwrap.wrap(text, 42))]
        for left, text in ((60, FIRST), (320, SECOND))
    ]
    placed = [*columns[1], *columns[0]] if order == "right column first" else [*columns[0], *columns[1]]
    if order == "by row":
        placed.sort(key=lambda line: (line[1], line[0]))
    file = new_pdf()
    file.add_page()
    for line in placed:
        file.text(*line)
    assert read_prose(saved(tmp_path, file)) == f"{FIRST}\n\n{SECOND}"


def test_a_page_on_its_side_is_read_and_a_credit_on_its_side_is_not(tmp_path):
    file = new_pdf()
    file.add_page()
    file.text(100, 100, "Agency photo")
    with file.rotation(90, 300, 400):
        for number, line in enumerate(textwrap.wrap(FIRST, 60)):
            file.text(150, 400 + 13 * number, line)
    assert read_prose(saved(tmp_path, file)) == FIRST


def test_a_caption_and_a_page_number_do_not_cut_a_sentence(tmp_path):
    file = new_pdf()
    lines = textwrap.wrap(f"{FIRST} {SECOND}", 70)
    for page, start in enumerate(range(0, 6, 2), 7):
        add_page(file, lines[start : start + 2 if start < 4 else None])
        file.text(72, 300, f"Figure {page}. A mill on the river.")
        file.text(300, 600, str(page))  # far above the margin
    assert read_prose(saved(tmp_path, file)) == f"{FIRST} {SECOND}"


def test_a_box_in_the_margin_follows_the_paragraph_that_it_is_stored_in(tmp_path):
    file = new_pdf()
    lines = textwrap.wrap(FIRST, 70)
    add_page(file, lines[:2], top=700)
    for number, line in enumerate(["Do you know?", "Some mills are", "still at work."]):
        file.text(450, 300 + 13 * number, line)
    add_page(file, lines[2:])
    first, *box = read_prose(saved(tmp_path, file)).split("\n\n")
    assert (first, " ".join(box)) == (FIRST, "Do you know? Some mills are still at work.")


def test_the_labels_of_a_figure_are_no_part_of_the_text(tmp_path):
    file = new_pdf()
    add_page(file, ["The river", *textwrap.wrap(FIRST, 70)])
    file.text(100, 300, "Mill wheel")
    file.text(250, 380, "Weir")
    file.text(72, 450, "Fig 1.2: A mill on the river.")
    assert read_prose(saved(tmp_path, file)) == f"The river\n\n{FIRST}"


def test_an_indent_begins_a_paragraph(tmp_path):
    file = new_pdf()
    first = textwrap.wrap(FIRST, 80)
    add_page(file, first)
    for number, line in enumerate(textwrap.wrap(SECOND, 80)):
        file.text(72 if number else 90, 120 + 13 * (len(first) + number), line)
    assert read_prose(saved(tmp_path, file)) == f"{FIRST}\n\n{SECOND}"


@pytest.mark.parametrize(
    ("letter", "rest", "read"),
    [("T", "he hen", "The hen"), ("A", "nimals", "Animals"), ("A", "cat", "A cat"), ("I", "n May", "In May")],
)
def test_a_drop_capital_is_part_of_its_word(tmp_path, letter, rest, read):
    file = new_pdf()
    file.add_page()
    file.set_font_size(36)
    file.text(72, 133, letter)
    left = 78 + file.get_string_width(letter)
    file.set_font_size(10)
    file.text(left, 120, f"{rest} came down to the river to drink, and stayed there until it was dark.")
    assert read_prose(saved(tmp_path, file)).startswith(f"{read} came down")


def test_markdown_loses_its_attributes_and_an_article_its_sign_off(tmp_path):
    (path := tmp_path / "river.md").write_text(
        '# Rivers {#rivers}\n\nA **weir**{: .term} is a {low} dam.\n{: id="a"}'
    )
    assert read_prose(path) == "Rivers\n\nA weir is a {low} dam."
    path.write_text("Write `{:.2f}` or `{:d}`.")
    assert read_prose(path) == "Write {:.2f} or {:d}."
    path.write_text("In Bash, `${#name}` is a length.{: .tip}\n\n```\necho ${#name}\n```")
    assert read_prose(path) == "In Bash, ${#name} is a length.\n\necho ${#name}"
    path.write_text('<div markdown="1">\nA [weir](#weir) is a dam.\n</div>')
    assert read_prose(path) == "A weir is a dam."
    paragraphs = [FIRST, SECOND, "Ann Lee contributed to this report.", "Follow us on Twitter @rivers."]
    (path := tmp_path / "river.html").write_text(f"<article><p>{'</p><p>'.join(paragraphs)}</p></article>")
    assert read_prose(path) == f"{FIRST}\n\n{SECOND}"


def scanned_text():
    image = Image.new("L", (600, 800), 245)
    ImageDraw.Draw(image).multiline_text((50, 50), textwrap.fill(SECOND, 60), fill=0)
    return image


def with_a_second_page(tmp_path, image):
    file = new_pdf()
    add_page(file, textwrap.wrap(FIRST, 80))
    add_page(file, ["Year 5 Reading, summer term, Hill School, page two of three"], top=30)
    file.image(image, 20, 50, 550)
    add_page(file, QUESTION)
    return saved(tmp_path, file)


def test_a_pdf_with_a_scanned_page_is_not_read_as_whole(tmp_path):
    path = with_a_second_page(tmp_path, scanned_text())
    with pytest.raises(RereadError, match=r"page 2: It is a scan.*OCR"):
        read_questions(path)
    with pytest.raises(RereadError, match=r"scanned pages.*: 2\."):
        read_prose(path)
    assert len(read_questions(path, skip_bad_rows=True)) == 1


def test_a_page_that_is_a_photograph_is_no_scan(tmp_path):
    (question,) = read_questions(with_a_second_page(tmp_path, Image.linear_gradient("L")))
    assert question.passage.startswith(FIRST) and "[picture]" in question.passage


def word_file(build):
    build(file := docx.Document())
    for line in QUESTION:
        file.add_paragraph(line)
    file.save(data := io.BytesIO())
    return data.getvalue()


def test_a_footnote_follows_its_paragraph_and_names_its_word():
    def build(file):
        notes = '<w:footnote w:id="2"><w:p><w:r><w:t>a low dam</w:t></w:r></w:p></w:footnote>'
        kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
        blob = f"<w:footnotes {nsdecls('w')}>{notes}</w:footnotes>".encode()
        file.part.relate_to(
            Part(PackURI("/word/footnotes.xml"), kind, blob, file.part.package),
            "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes",
        )
        paragraph = file.add_paragraph("Salmon leap the weir")
        paragraph.add_run()._r.append(parse_xml(f'<w:footnoteReference {nsdecls("w")} w:id="2"/>'))
        paragraph.add_run(" every autumn. People come to watch.")

    (question,), _ = read_bytes(word_file(build), "test")
    assert question.passage == "Salmon leap the weir every autumn. People come to watch.\n\nweir: a low dam"


@pytest.mark.parametrize("typed", ["m\xb3", "\uf06d\uf0b3"])
def test_letters_that_are_set_in_the_symbol_font(typed):
    def build(file):
        paragraph = file.add_paragraph(f"{FIRST} Its sign is ")
        paragraph.add_run(typed).font.name = "Symbol"

    assert read_bytes(word_file(build), "test")[0][0].passage.endswith("Its sign is μ≥")


@pytest.mark.parametrize(
    "header",
    [
        "Question 1,Q1 option 1,Q1 option 2,Q1 key,Question 2,Q2 option 1,Q2 option 2,Q2 key",
        "q1,a1,b1,answer1,q2,a2,b2,answer2",
        "Question,A,B,Answer,Question,A,B,Answer",
    ],
)
def test_several_questions_across_a_row(header):
    rows = f"Passage,{header}\nOwls hunt.,When?,noon,night,B,What?,mice,hay,A\nTom ran.,Who?,Tom,Ann,A,,,,\n"
    assert [(q.passage, q.question, q.options, q.correct) for q in read_bytes(rows.encode(), "bank")[0]] == [
        ("Owls hunt.", "When?", ("noon", "night"), (1,)),
        ("Owls hunt.", "What?", ("mice", "hay"), (0,)),
        ("Tom ran.", "Who?", ("Tom", "Ann"), (0,)),
    ]
