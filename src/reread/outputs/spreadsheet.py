"""Questions, examples and answers as tables, beside the user's own columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from reread.core.errors import RereadError
from reread.core.example import Example, Prediction
from reread.core.question import Answer, Question, letters
from reread.formats.records import to_row
from reread.formats.tables import exported
from reread.outputs.explanation import NO_EVIDENCE, NOT_SAID
from reread.outputs.grid import Cell, write_rows
from reread.text.labels import shown

_XLSX_CELL = 32_767  # characters; a longer cell would be cut without a word


def write_questions(path: Path, items: Sequence[Question | Example]) -> None:
    check_fits(path, items, exact=True)
    rows = [row | {exported.FORMAT_COLUMN: exported.stamp(exact=True)} for row in _rows(items, True)]
    write_rows(path, list(rows[0]), rows)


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
    own, first = list(_rows(items, exact)), next(results)
    names = [*dict.fromkeys(chain.from_iterable(own)), *(f"reread_{name}" for name in first)]
    stamp = {exported.FORMAT_COLUMN: exported.stamp(exact=exact)}
    added = ({f"reread_{name}": cell for name, cell in result.items()} for result in chain([first], results))
    rows = (row | more | stamp for row, more in zip(own, added, strict=True))
    write_rows(path, [*names, *stamp], rows, summary)


def check_fits(path: Path, items: Sequence[Question | Example], *, exact: bool = False) -> None:
    if path.suffix.lower() != ".xlsx":
        return
    for item, row in zip(items, _rows(items, exact or not _has_own_columns(items)), strict=True):
        if any(len(str(cell)) > _XLSX_CELL for cell in row.values()):
            raise RereadError(
                f"{item.name} has a text over the {_XLSX_CELL:,} characters of an xlsx cell. "
                "Write .csv or .jsonl."
            )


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
        "matches_key": "" if question.correct is None else "yes" if matches else "no",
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


def _rows(items: Sequence[Question | Example], exact: bool) -> Iterator[dict[str, Cell]]:
    width = max((len(item.options) for item in items if isinstance(item, Question)), default=0)
    for item in items:
        if not exact:
            place = {f"reread_{name}": item.meta[name] for name in ("sheet", "row") if name in item.meta}
            yield item.meta["columns"] | place
        elif isinstance(item, Question):
            yield {**to_row(item, width)}
        else:
            second = {} if item.second is None else {"second": item.second}
            label = "" if item.label is None else shown(item.label)
            yield {"id": item.id, "text": item.text, **second, "label": label, "group": item.group or ""}
