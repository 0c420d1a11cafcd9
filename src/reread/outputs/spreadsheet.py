"""Questions, examples and answers as tables, beside the user's own columns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from reread.core.errors import RereadError
from reread.core.example import Example, Prediction
from reread.core.question import Answer, Question, letters
from reread.formats.html_cells import without_html
from reread.formats.records import other_cells, to_row
from reread.formats.tables import exported
from reread.formats.tables.sheet import Valued
from reread.outputs.explanation import NO_EVIDENCE, NOT_SAID
from reread.outputs.grid import Cell, write_rows
from reread.text.labels import shown

_LAST = (exported.PASSAGE_COLUMN, "reread_id")  # only for reading the table again
_OVERLAPPING_ESCAPES = re.compile(r"_x[0-9A-Fa-f]{4}(?:_x[0-9A-Fa-f]{4}_|[\x00-\x08\x0b-\x1f\ufffe\uffff])")
_XLSX_CELL = 32_767  # characters; a longer cell would be cut without a word


def write_questions(path: Path, items: Sequence[Question | Example]) -> None:
    check_fits(path, items, exact=True)
    rows = list(_rows(items, path, exact=True))
    stamp = _stamp(rows, exact=True)
    names = dict.fromkeys(chain.from_iterable(rows))
    write_rows(path, [*names, *stamp], (row | stamp for row in rows))


def write_own(path: Path, rows: Sequence[Mapping[str, Cell]]) -> None:
    """Rows of the user's own columns, in their own order."""
    names = [
        name for name in dict.fromkeys(chain.from_iterable(rows)) if name not in ("reread_row", "reread_id")
    ]
    stamp = _stamp(rows, exact=False)
    write_rows(path, [*names, *stamp], ({**row, **stamp} for row in rows))


def write_answers(path: Path, items: Sequence[Any], answers: Iterable[Any]) -> None:
    cells = answer_cells if isinstance(items[0], Question) else _prediction_cells
    write_beside(path, items, (cells(item, answer) for item, answer in zip(items, answers, strict=True)))


def write_beside(
    path: Path,
    items: Sequence[Question | Example],
    results: Iterator[Mapping[str, Cell]],
    summary: Sequence[str] = (),
) -> None:
    """A row for each item, with its result in columns whose names start with `reread_`."""
    exact = not _has_own_columns(items)
    own, first = list(_rows(items, path, exact=exact)), next(results)
    theirs = sorted(dict.fromkeys(chain.from_iterable(own)), key=lambda name: name.startswith("reread_"))
    names = sorted([*theirs, *(f"reread_{name}" for name in first)], key=_LAST.__contains__)
    stamp = _stamp(own, exact=exact)
    added = ({f"reread_{name}": cell for name, cell in result.items()} for result in chain([first], results))
    rows = (row | more | stamp for row, more in zip(own, added, strict=True))
    write_rows(path, [*names, *stamp], rows, summary)


def check_fits(path: Path, items: Sequence[Question | Example], *, exact: bool = False) -> None:
    if path.suffix.lower() != ".xlsx":
        return
    for item, row in zip(items, _rows(items, path, exact=exact or not _has_own_columns(items)), strict=True):
        if any(len(str(cell).encode("utf-16-le")) > 2 * _XLSX_CELL for cell in row.values()):
            raise RereadError(
                f"{item.name} has a text over the {_XLSX_CELL:,} characters of an xlsx cell. "
                "Write .csv or .jsonl."
            )
        if found := next(filter(None, (_OVERLAPPING_ESCAPES.search(str(own)) for own in row.values())), None):
            raise RereadError(f"{item.name} has {found[0]!r}, which xlsx would alter. Write .csv or .jsonl.")


def answer_cells(question: Question, answer: Answer) -> dict[str, Cell]:
    labels = letters(question)
    evidence = dict.fromkeys(
        item.text + (f" [{item.source}]" if item.source else "")
        for item in answer.evidence
        if item.option in answer.chosen
    )
    least = min((answer.probabilities[index] for index in answer.chosen), default=None)
    matches = tuple(question.correct or ()) == answer.chosen
    return {
        "choice": ",".join(labels[index] for index in answer.chosen),
        "choice_text": NOT_SAID
        if answer.abstained
        else " | ".join(question.options[i] for i in answer.chosen),
        "probability": "" if least is None else round(least, 4),
        "matches_key": "" if question.correct is None or answer.undecided else "yes" if matches else "no",
        "probabilities": _listed(zip(labels, answer.probabilities, strict=False)),
        **({} if answer.support is None else {"support": round(answer.support, 4)}),
        "evidence": "\n".join(evidence) or NO_EVIDENCE,
        "evidence_by": answer.evidence_by,
        "warnings": "; ".join(answer.warnings),
    }


def _prediction_cells(_: Example, prediction: Prediction) -> dict[str, Cell]:
    cells: dict[str, Cell] = {"label": prediction.label}
    if chances := prediction.probabilities:
        cells |= {"probability": round(max(chances.values()), 4), "probabilities": _listed(chances.items())}
    return cells | {"warnings": "; ".join(prediction.warnings)}


def _listed(probabilities: Iterable[tuple[str, float]]) -> str:
    return " ".join(f"{label}={value:.3f}" for label, value in probabilities)


def _has_own_columns(items: Sequence[Question | Example]) -> bool:
    return all(isinstance(item.meta.get("columns"), dict) for item in items)


def _stamp(rows: Sequence[Mapping[str, Cell]], *, exact: bool) -> dict[str, Cell]:
    has_returns = any("\r" in str(cell) for row in rows for cell in row.values())
    return {exported.FORMAT_COLUMN: exported.stamp(exact=exact, has_returns=has_returns)}


def own_row(item: Question | Example, path: Path) -> dict[str, Cell]:
    """With all that it took from other rows and sheets, so that it can be sorted and read again."""
    row = dict(item.meta["columns"]) | {
        f"reread_{name}": item.meta[name] for name in ("sheet", "row") if name in item.meta
    }
    if not isinstance(item, Question):
        return row
    if path.suffix.lower() != ".xlsx":
        row |= {
            name: _in_full(cell) for name, cell in row.items() if cell not in (*item.options, item.question)
        }
    key = ",".join(letters(item)[index] for index in item.correct or ())
    parts, apart = (
        {"passage": item.passage, "question": item.question, "answer": key},
        item.meta.get("apart", {}),
    )
    row |= {column: parts[part] for part, column in apart.items()}
    if item.passage and not any(
        item.passage in (str(own).strip(), without_html(str(own).strip())) for own in row.values()
    ):
        row[exported.PASSAGE_COLUMN] = item.passage
    return row | {"reread_id": item.id}


def _in_full(cell: Cell) -> Cell:
    """CSV has no number formats, so a number that was shown rounded is written with all its digits."""
    if not (isinstance(cell, Valued) and isinstance(cell.value, float)):
        return cell
    whole = f"{cell.value:.15g}"
    return cell if re.sub(r"\D", "", whole).strip("0") in re.sub(r"\D", "", cell) else whole


def _rows(items: Sequence[Question | Example], path: Path, *, exact: bool) -> Iterator[dict[str, Cell]]:
    width = max((len(item.options) for item in items if isinstance(item, Question)), default=0)
    for item in items:
        if not exact:
            yield own_row(item, path)
        elif isinstance(item, Question):
            yield {**to_row(item, width), **_with_all_digits(other_cells(item.meta), path)}
        else:
            second = {} if item.second is None else {"second": item.second}
            label = "" if item.label is None else shown(item.label)
            row = {"id": item.id, "text": item.text, **second, "label": label, "group": item.group or ""}
            yield {**row, **_with_all_digits(other_cells(item.meta, {*row, "second"}), path)}


def _with_all_digits(cells: Mapping[str, Cell], path: Path) -> Mapping[str, Cell]:
    if path.suffix.lower() == ".xlsx":
        return cells
    return {name: _in_full(cell) for name, cell in cells.items()}
