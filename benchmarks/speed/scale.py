"""Time and memory as the input grows. Each measurement runs in a process of its own."""

import csv
import logging
import re
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

import numpy

from benchmarks.common import inputs, records
from benchmarks.common.figures import Cells
from benchmarks.common.inputs import DISTILGPT2
from benchmarks.common.timing import peak_bytes, timed
from reread import read_questions
from reread.cli import main as command
from reread.selection.corpus import build_index, open_corpus


def measure(title: str, work: Callable[..., object], *arguments: object) -> Cells:
    """A line of the table. Whatever `work` returns is its note."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds, peak, note = pool.submit(_timed_with_peak, work, *arguments).result()
    return title, f"{seconds:.1f}", f"{peak / 2**20:,.0f}", str(note or "")


def _timed_with_peak(work: Callable[..., object], *arguments: object) -> tuple[float, int, object]:
    seconds, note = timed(work, *arguments)
    return seconds, peak_bytes(), note


def prepare(scratch: Path) -> Iterator[Cells]:
    """Read, tag, focus, highlight and tokenise all of RACE's training set."""
    yield measure("preparing RACE's training set, with highlights and focus", _prepare)


def _prepare() -> str:
    from reread.core.settings import HardwareConfig, ReadingConfig
    from reread.model.loading import load_network

    network = load_network(DISTILGPT2, HardwareConfig(device="cpu"))
    network.trained = True
    layout = network.layout(ReadingConfig(highlight="separate", focus=64))
    sizes = [
        sum(len(s.ids) for s in layout.encode(q).sequences)
        for q in inputs.questions("$D/race", split="train")
    ]
    return f"{len(sizes):,} questions, {sum(sizes):,} tokens"


def stream(scratch: Path) -> Iterator[Cells]:
    """`answer` on RACE. The model is tiny and random, so that its own memory hides nothing."""
    import transformers

    config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(scratch / "tiny")
    transformers.AutoTokenizer.from_pretrained(DISTILGPT2).save_pretrained(scratch / "tiny")
    questions = inputs.questions("$D/race", split="train", limit=10_000)
    for count in (1000, 10_000):
        inputs.write_jsonl(scratch / "in.jsonl", (question.to_record() for question in questions[:count]))
        flags = ["--model", scratch / "tiny", "--focus", 32, "-o", scratch / "out.jsonl"]
        yield measure(
            f"`answer` on {count:,} questions, with a tiny model",
            _command,
            "answer",
            scratch / "in.jsonl",
            *flags,
        )


def files(scratch: Path) -> Iterator[Cells]:
    """Reading RACE's questions as a user's own bank."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    questions = [
        q for q in inputs.questions("$D/race", split="train", limit=31_000) if all(q.options) and q.question
    ]
    header = ["context", "question", "A", "B", "C", "D", "answer"]
    for count in (3000, 30_000):
        rows = [
            header,
            *([q.passage, q.question, *q.options, "ABCD"[q.correct[0]]] for q in questions[:count]),
        ]
        with (scratch / "bank.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        inputs.write_jsonl(scratch / "bank.jsonl", (dict(zip(header, row, strict=True)) for row in rows[1:]))
        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([ILLEGAL_CHARACTERS_RE.sub("", cell).lstrip("=") for cell in row])
        book.save(scratch / "bank.xlsx")
        for suffix in ("csv", "jsonl", "xlsx"):
            yield measure(f"reading {count:,} rows of {suffix}", _read, scratch / f"bank.{suffix}")


def _read(path: Path) -> None:
    logging.disable()
    read_questions(path, skip_bad_rows=True)


def _command(*arguments: object) -> None:
    try:
        command(list(map(str, arguments)))
    except SystemExit as stop:
        if stop.code:
            raise


def corpus(scratch: Path) -> Iterator[Cells]:
    """Sentences of 16 words, drawn as often as the words of RACE and of ARC's questions occur."""
    asked = inputs.questions("$D/arc", split="train")
    texts = {q.passage for q in inputs.questions("$D/race", split="dev")} | {
        " ".join([q.question, *q.options]) for q in asked
    }
    words = numpy.array(re.findall("[a-z]+", " ".join(sorted(texts)).lower()), dtype=object)
    queries = [
        f"{q.question} {option}" for q in inputs.questions("$D/arc", split="dev")[::8] for option in q.options
    ]
    rng = numpy.random.default_rng(0)
    written = 0
    for count in (1_000_000, 14_000_000):
        with (scratch / "corpus.txt").open("a") as file:
            for _ in range((count - written) // 100_000):
                file.write(
                    "".join(f"{' '.join(row)}.\n" for row in rng.choice(words, (100_000, 16)).tolist())
                )
        written = count
        yield measure(
            f"indexing {count:,} generated sentences",
            _index,
            scratch / "corpus.txt",
            scratch / f"index-{count}",
        )
        yield measure("searching them", _search, scratch / f"index-{count}", queries)


def _index(text: Path, out: Path) -> str:
    build_index(text, out)
    size = sum(path.stat().st_size for path in out.rglob("*"))
    return f"{text.stat().st_size >> 20:,} MB of text, {size >> 20:,} MB of index"


def _search(folder: Path, queries: list[str]) -> str:
    index = open_corpus(folder)
    times = [1000 * timed(index.rank, query)[0] for query in dict.fromkeys(queries)]
    spread = f"95% under {quantiles(times, n=20)[-1]:.1f}, longest {max(times):.1f}"
    return f"{len(times)} queries: median {median(times):.1f} ms, {spread}"


def run(part: Callable[[Path], Iterator[Cells]], threads: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table = [("Work", "Seconds", "Peak MB", ""), *part(Path(scratch))]
    records.store_table(f"scale/{part.__name__}", table, threads=threads)


ROWS = {f"scale/{part.__name__}": partial(run, part) for part in (prepare, stream, files, corpus)}
