"""Whether reading and writing tests grows in step with their size."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import fpdf

import reread
from benchmarks.common import records
from benchmarks.common.timing import timed
from reread.auditing import flags
from reread.cli.demo import SAMPLE
from reread.outputs.saving import save_questions

SIZES = (200, 2000)  # questions
SUFFIXES = (".txt", ".docx", ".pdf", ".gift", ".xml", ".zip", ".xlsx")


def typed(questions: list[reread.Question]) -> list[str]:
    """The lines of a typed test, with a passage above every fourth question and the keys at the end."""
    lines = []
    keys = []
    for number, question in enumerate(questions, 1):
        if number % 4 == 1:
            lines += ["", question.passage, ""]
        lines += [f"{number}. {question.question}", *map("{}. {}".format, "ABCD", question.options)]
        keys.append(f"{number}. {'ABCD'[question.correct[0]]}")
    return [*lines, "Answer key", *keys]


def write(path: Path, questions: list[reread.Question]) -> None:
    if path.suffix == ".txt":
        path.write_text("\n".join(typed(questions)))
    elif path.suffix == ".pdf":
        file = fpdf.FPDF()
        file.add_page()
        file.set_font("helvetica")
        file.set_margins(25, 30)
        file.multi_cell(0, 6, "\n".join(typed(questions)), align="L")
        file.output(str(path))
    else:
        save_questions(path, questions, "Test")


def read_unclosed(folder: Path, size: int) -> None:
    """Read one item that has five of each kind of unclosed tag for each unit of size."""
    path = folder / "unclosed.gift"
    path.write_text(f"[html]Why? {'<a <!-- ' * 5 * size} {{=x ~y}}")
    reread.read_questions(path)


def rules(sample: list[reread.Question], size: int) -> None:
    """Run the audit's rules on a passage that grows with its questions. Half the stems name every key."""
    passage = " ".join(sample[number % len(sample)].passage for number in range(size // 4))
    stems = (f"Did a hen or a fox see item{n}?" if n % 2 else f"Who saw item{n}?" for n in range(size))
    questions = [
        reread.Question(passage=passage, question=stem, options=["hen", "fox"], correct=[0]) for stem in stems
    ]
    list(flags.by_rule(questions, flags.places(questions)))


def seconds(work: Callable[[int], None], size: int) -> float:
    return timed(work, size, clock=time.process_time)[0]


def seconds_to_read(path: Path, sample: list[reread.Question], size: int) -> float:
    questions = [sample[number % len(sample)] for number in range(size)]
    write(path, questions)
    taken, found = timed(reread.read_questions, path, clock=time.process_time)
    assert [(q.options, q.correct) for q in found] == [(q.options, q.correct) for q in questions]
    return taken


def growth(_threads: int) -> None:
    sample = reread.read_questions(SAMPLE / "train.csv")
    table = [("File", *(f"Seconds for {size:,}" for size in SIZES))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        timers = {suffix: partial(seconds_to_read, folder / f"bank{suffix}", sample) for suffix in SUFFIXES}
        timers["GIFT, unclosed tags"] = partial(seconds, partial(read_unclosed, folder))
        timers["The audit's rules, on one passage"] = partial(seconds, partial(rules, sample))
        for title, timer in timers.items():
            timer(4)  # this only loads the libraries
            table.append((title, *(f"{timer(size):.2f}" for size in SIZES)))
    records.store_table("files/growth", table, clock="processor time")


ROWS = {"files/growth": growth}
