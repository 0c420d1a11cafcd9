"""Whether reading and writing tests grows in step with their size."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import fpdf
import records

import reread
from reread.auditing import flags
from reread.cli.demo import SAMPLE
from reread.outputs.saving import save_questions

SIZES = (200, 2000)


def typed(questions: list[reread.Question]) -> list[str]:
    lines = []
    for number, own in enumerate(questions, 1):
        lines += ["", own.passage, ""] * (number % 4 == 1)
        lines += [f"{number}. {own.question}", *map("{}. {}".format, "ABCD", own.options)]
    return [*lines, "Answer key", *(f"{n}. {'ABCD'[own.correct[0]]}" for n, own in enumerate(questions, 1))]


def write(path: Path, questions: list[reread.Question]) -> None:
    if path.suffix == ".txt":
        path.write_text("\n".join(typed(questions)))
    elif path.suffix == ".pdf":
        (file := fpdf.FPDF()).add_page()
        file.set_font("helvetica")
        file.set_margins(25, 30)
        file.multi_cell(0, 6, "\n".join(typed(questions)), align="L")
        file.output(str(path))
    else:
        save_questions(path, questions, "Test")


def read_unclosed(folder: Path, size: int) -> None:
    """One item, with five of each kind of unclosed tag for each unit of size."""
    (path := folder / "unclosed.gift").write_text(f"[html]Why? {'<a <!-- ' * 5 * size} {{=x ~y}}")
    reread.read_questions(path)


def rules(sample: list[reread.Question], size: int) -> None:
    """The passage grows with its questions, and half of the stems name the key of the others."""
    passage = " ".join(sample[number % len(sample)].passage for number in range(size // 4))
    stems = (f"Did a hen or a fox see item{n}?" if n % 2 else f"Who saw item{n}?" for n in range(size))
    questions = [
        reread.Question(passage=passage, question=stem, options=["hen", "fox"], correct=[0]) for stem in stems
    ]
    list(flags.by_rule(questions, flags.places(questions)))


def seconds(work: Callable[[int], None], size: int) -> str:
    work(4)
    started = time.process_time()
    work(size)
    return f"{time.process_time() - started:.2f}"


def growth(_threads: int) -> None:
    sample = reread.read_questions(SAMPLE / "train.csv")
    table = [("File", *(f"Seconds for {size:,}" for size in SIZES))]
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".txt", ".docx", ".pdf", ".gift", ".xml", ".zip", ".xlsx"):
            row, path = [suffix], Path(folder) / f"bank{suffix}"
            for size in (4, *SIZES):  # the first only loads the libraries
                write(path, questions := [sample[number % len(sample)] for number in range(size)])
                started = time.process_time()
                found = reread.read_questions(path)
                row += [f"{time.process_time() - started:.2f}"] * (size in SIZES)
                assert [(q.options, q.correct) for q in found] == [(q.options, q.correct) for q in questions]
            table.append(row)
        table.append(
            ["GIFT, unclosed tags", *(seconds(partial(read_unclosed, Path(folder)), size) for size in SIZES)]
        )
    table.append(
        ["The audit's rules, on one passage", *(seconds(partial(rules, sample), size) for size in SIZES)]
    )
    records.store_table("files/growth", table, clock="processor time")


if __name__ == "__main__":
    records.main({"growth": growth}, __doc__)
