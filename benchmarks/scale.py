"""Time and memory as the input grows. Each measurement runs in a process of its own."""

import csv
import json
import logging
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import numpy
import records
from contest import peak_bytes
from records import Row

from reread import read_questions
from reread.cli import main as command
from reread.selection.corpus import build_index, open_corpus

GPT = "distilbert/distilgpt2"


def measure(title: str, work: Callable[..., object], *arguments: object) -> Row:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds, peak, note = pool.submit(_timed, work, *arguments).result()
    return title, f"{seconds:.1f}", f"{peak / 2**20:,.0f}", str(note or "")


def _timed(work: Callable[..., object], *arguments: object) -> tuple[float, int, object]:
    started = time.perf_counter()
    note = work(*arguments)
    return time.perf_counter() - started, peak_bytes(), note


def prepare(data: Path, scratch: Path) -> Iterator[Row]:
    """Read, tag, focus, highlight and tokenise all of RACE's training set."""
    yield measure("preparing RACE's training set, with highlights and focus", _prepare, data)


def _prepare(data: Path) -> str:
    from reread.core.settings import HardwareConfig, ReadingConfig
    from reread.model.loading import load_network

    network = load_network(GPT, HardwareConfig(device="cpu"))
    network.trained = True
    layout = network.layout(ReadingConfig(highlight="separate", focus=64))
    sizes = [
        sum(len(s.ids) for s in layout.encode(q).sequences)
        for q in read_questions(data / "race", split="train")
    ]
    return f"{len(sizes):,} questions, {sum(sizes):,} tokens"


def stream(data: Path, scratch: Path) -> Iterator[Row]:
    """`answer` on RACE. The model is tiny and random, so that its own memory hides nothing."""
    import transformers

    config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(scratch / "tiny")
    transformers.AutoTokenizer.from_pretrained(GPT).save_pretrained(scratch / "tiny")
    questions = read_questions(data / "race", split="train", limit=10_000)
    for count in (1000, 10_000):
        (scratch / "in.jsonl").write_text("\n".join(json.dumps(q.to_record()) for q in questions[:count]))
        flags = ["--model", scratch / "tiny", "--focus", 32, "-o", scratch / "out.jsonl"]
        yield measure(
            f"`answer` on {count:,} questions, with a tiny model",
            _command,
            "answer",
            scratch / "in.jsonl",
            *flags,
        )


def files(data: Path, scratch: Path) -> Iterator[Row]:
    """Reading RACE's questions as a user's own bank."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    questions = [
        q for q in read_questions(data / "race", split="train", limit=31_000) if all(q.options) and q.question
    ]
    header = ["context", "question", "A", "B", "C", "D", "answer"]
    for count in (3000, 30_000):
        rows = [
            header,
            *([q.passage, q.question, *q.options, "ABCD"[q.correct[0]]] for q in questions[:count]),
        ]
        with (scratch / "bank.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        (scratch / "bank.jsonl").write_text(
            "\n".join(json.dumps(dict(zip(header, r, strict=True))) for r in rows[1:])
        )
        sheet = (book := Workbook(write_only=True)).create_sheet()
        for row in rows:
            sheet.append([ILLEGAL_CHARACTERS_RE.sub("", cell).lstrip("=") for cell in row])
        book.save(scratch / "bank.xlsx")
        for suffix in ("csv", "jsonl", "xlsx"):
            yield measure(f"reading {count:,} rows of {suffix}", _read, scratch / f"bank.{suffix}")


def _read(path: Path) -> None:
    logging.disable()
    read_questions(path, skip_bad_rows=True)


def _command(*arguments: Any) -> None:
    try:
        command(list(map(str, arguments)))
    except SystemExit as stop:
        if stop.code:
            raise


def corpus(data: Path, scratch: Path) -> Iterator[Row]:
    """Sentences of 16 words, drawn as often as the words of RACE and of ARC's questions occur."""
    asked = read_questions(data / "arc", split="train")
    texts = {q.passage for q in read_questions(data / "race", split="dev")} | {
        " ".join([q.question, *q.options]) for q in asked
    }
    words = numpy.array(re.findall("[a-z]+", " ".join(sorted(texts)).lower()), dtype=object)
    queries = [
        f"{q.question} {option}"
        for q in read_questions(data / "arc", split="dev")[::8]
        for option in q.options
    ]
    rng, written = numpy.random.default_rng(0), 0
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
    times = [1000 * _timed(index.rank, query)[0] for query in dict.fromkeys(queries)]
    middle, most, longest = median(times), quantiles(times, n=20)[-1], max(times)
    return f"{len(times)} queries: median {middle:.1f} ms, 95% under {most:.1f}, longest {longest:.1f}"


def run(part: Callable[[Path, Path], Iterator[Row]], threads: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table = [("Work", "Seconds", "Peak MB", ""), *part(records.DATA, Path(scratch))]
    records.store_table(f"scale/{part.__name__}", table, threads=threads)


PARTS = {part.__name__: partial(run, part) for part in (prepare, stream, files, corpus)}

if __name__ == "__main__":
    records.main(PARTS, __doc__)
