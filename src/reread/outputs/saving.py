"""Results into a file of the kind that its name asks for."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from reread.auditing.findings import FLAGS, Audit
from reread.core.files import Fields, write_lines
from reread.core.question import letters
from reread.outputs import reports, spreadsheet


def save_records(path: Path, records: Iterable[Fields]) -> None:
    write_lines(path, (json.dumps(record, ensure_ascii=False, default=str) for record in records))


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
