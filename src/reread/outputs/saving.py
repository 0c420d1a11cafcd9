"""Results into a file of the kind that its name asks for."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from reread.auditing.findings import FLAGS, Audit
from reread.core.files import Fields
from reread.core.question import Question, letters
from reread.core.writing import atomic_file, write_lines
from reread.formats.platforms import gift, moodle, qti
from reread.formats.typed import printed
from reread.outputs import reports, spreadsheet

_TESTS: dict[str, Callable[[Sequence[Question], int, str], bytes]] = {
    ".gift": lambda questions, seed, _: gift.write(questions, seed),
    ".xml": lambda questions, seed, _: moodle.write(questions, seed),
    ".zip": qti.write,
    ".docx": printed.write,
}


def save_records(path: Path, records: Iterable[Fields]) -> None:
    write_lines(path, (json.dumps(record, ensure_ascii=False, default=str) for record in records))


def save_questions(path: Path, items: Sequence[Any], title: str, seed: int = 0) -> None:
    """`seed` shuffles the options of those whose key was stored apart from its distractors."""
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        save_records(path, (item.to_record() for item in items))
    elif suffix in _TESTS:
        with atomic_file(path) as scratch:
            scratch.write_bytes(_TESTS[suffix](items, seed, title))
    else:
        spreadsheet.write_questions(path, items)


def save_answers(
    path: Path, items: Sequence[Any], answers: Iterable[Any], title: str, *, scored: bool = False
) -> None:
    match path.suffix.lower():
        case ".html":
            write_lines(
                path, [(reports.eval_report if scored else reports.answer_report)(items, answers, title)]
            )
        case ".jsonl":
            save_records(path, (answer.to_record() for answer in answers))
        case _:
            spreadsheet.write_answers(path, items, answers)


def save_audit(path: Path, audit: Audit, title: str) -> None:
    match path.suffix.lower():
        case ".html":
            write_lines(path, [reports.audit_report(audit, title)])
        case ".jsonl":
            save_records(path, (finding.to_record() for finding in audit.findings))
        case _:
            cells = (
                {
                    "rank": rank,
                    "flags": "; ".join(FLAGS[flag] for flag in finding.reasons),
                    "reasons": "\n".join(finding.reasons.values()),
                    "suggested_key": ",".join(letters(finding.question)[i] for i in finding.suggested or ()),
                    "key_probability": round(finding.key_probability, 4),
                    **spreadsheet.answer_cells(finding.question, finding.answer),
                }
                for rank, finding in enumerate(audit.findings, 1)
            )
            spreadsheet.write_beside(
                path, [finding.question for finding in audit.findings], cells, audit.summary
            )
