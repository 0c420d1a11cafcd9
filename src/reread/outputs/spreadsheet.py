"""Questions and answers as CSV, TSV or xlsx, beside the user's own columns. Text stays text."""

import csv
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from reread.errors import RereadError
from reread.files import atomic_file
from reread.formats.records import to_row
from reread.formats.tables import exported
from reread.question import Answer, Question

_XLSX_CELL = 32_767  # characters; a longer cell would be cut without a word
_ANSWER_COLUMNS = (
    "choice",
    "choice_text",
    "probability",
    "matches_key",
    "probabilities",
    "evidence",
    "warnings",
)

Cell = str | int | float


def write_questions(path: Path, questions: Sequence[Question]) -> None:
    check_fits(path, questions, exact=True)
    rows = [
        row | {exported.FORMAT_COLUMN: exported.stamp(exact=True)} for row in _question_rows(questions, True)
    ]
    _write(path, list(rows[0]), rows)


def write_answers(path: Path, questions: Sequence[Question], answers: Iterable[Answer]) -> None:
    exact = not _has_own_columns(questions)
    own = list(_question_rows(questions, exact))
    names = [*dict.fromkeys(chain.from_iterable(own)), *(f"reread_{name}" for name in _ANSWER_COLUMNS)]
    stamp = {exported.FORMAT_COLUMN: exported.stamp(exact=exact)}
    rows = (row | _answer_cells(q, a) | stamp for row, q, a in zip(own, questions, answers, strict=True))
    _write(path, [*names, exported.FORMAT_COLUMN], rows)


def check_fits(path: Path, questions: Sequence[Question], *, exact: bool = False) -> None:
    if path.suffix.lower() != ".xlsx":
        return
    for question, row in zip(
        questions, _question_rows(questions, exact or not _has_own_columns(questions)), strict=True
    ):
        if any(len(str(cell)) > _XLSX_CELL for cell in row.values()):
            raise RereadError(
                f"{question.name} has a text over the {_XLSX_CELL:,} characters of an xlsx cell. "
                "Write .csv or .jsonl."
            )


def letters(question: Question) -> str:
    """The letters that the user's file gives to the options."""
    return question.meta.get("letters") or string.ascii_uppercase


def _has_own_columns(questions: Sequence[Question]) -> bool:
    return all(isinstance(question.meta.get("columns"), dict) for question in questions)


def _question_rows(questions: Sequence[Question], exact: bool) -> Iterator[dict[str, Cell]]:
    width = max(len(question.options) for question in questions)
    for question in questions:
        if exact:
            yield {**to_row(question, width)}
        else:
            place = {
                f"reread_{name}": question.meta[name] for name in ("sheet", "row") if name in question.meta
            }
            yield question.meta["columns"] | place


def _answer_cells(question: Question, answer: Answer) -> dict[str, Cell]:
    labels = letters(question)
    shown = dict.fromkeys(
        item.text + (f" [{item.source}]" if item.source else "")
        for item in answer.evidence
        if item.option in answer.chosen
    )
    cells: tuple[Cell, ...] = (
        ",".join(labels[index] for index in answer.chosen),
        " | ".join(question.options[index] for index in answer.chosen),
        round(min(answer.probabilities[index] for index in answer.chosen), 4) if answer.chosen else "",
        "" if question.correct is None else "yes" if tuple(question.correct) == answer.chosen else "no",
        " ".join(f"{label}={value:.3f}" for label, value in zip(labels, answer.probabilities, strict=False)),
        "\n".join(shown),
        "; ".join(answer.warnings),
    )
    return {f"reread_{name}": cell for name, cell in zip(_ANSWER_COLUMNS, cells, strict=True)}


def _write(path: Path, names: Sequence[str], rows: Iterable[dict[str, Cell]]) -> None:
    grid: Iterable[Sequence[Cell]] = chain([names], ([row.get(name, "") for name in names] for row in rows))
    with atomic_file(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            _write_xlsx(scratch, grid)
            return
        with scratch.open(
            "w", encoding="utf-8-sig", newline=""
        ) as file:  # without the BOM, Excel garbles UTF-8
            writer = csv.writer(
                file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",", quoting=csv.QUOTE_ALL
            )
            writer.writerows([exported.escape(str(cell)) for cell in row] for row in grid)


def _write_xlsx(path: Path, grid: Iterable[Sequence[Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("reread")
    sheet.freeze_panes = "A2"

    def cell(value: Cell) -> object:
        if not isinstance(value, str) or not value:
            return value if value != "" else None
        text = WriteOnlyCell(
            sheet, re.sub(r"[\x00-\x08\x0b-\x1f]", lambda match: f"_x{ord(match[0]):04X}_", value)
        )
        text.data_type = "s"  # or a leading = would make it a formula
        text.quotePrefix = exported.escape(value) != value  # and it stays text when someone edits it
        return text

    for row in grid:
        sheet.append([cell(value) for value in row])
    book.save(path)
