"""Running text, streamed from files of any size."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice, takewhile
from pathlib import Path

from reread.core.errors import RereadError
from reread.formats.sources import File, decoded, is_collection, list_files, single_file
from reread.text.sentences import wraps

logger = logging.getLogger(__name__)

BLOCK = 100_000  # characters that are held at a time

_SUFFIXES = (".txt", ".text", ".md", "")
_SAMPLE_BYTES = 2**20
_BOOK_STARTS, _BOOK_ENDS = (
    re.compile(rf"\*\*\* ?{edge} OF TH\w+ PROJECT GUTENBERG{more}")
    for edge, more in (("START", ""), ("END", "|End of (the )?Project Gutenberg"))
)


def text_files(path: Path) -> list[File]:
    if not is_collection(path):
        return [single_file(path)]
    files = list_files(path)
    texts = [file for file in files if file.suffix in _SUFFIXES]
    if not texts:
        raise RereadError(f"{path} has no text files (.txt or .md).")
    if len(texts) < len(files):
        logger.warning(f"Passed over {len(files) - len(texts)} files in {path} that are not .txt or .md.")
    return texts


def opening(file: File) -> tuple[str, str]:
    """The first megabyte or so of a file, and its encoding."""
    sample = file.head(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES and b"\0" not in sample:  # do not end in the middle of a character
        sample = sample[: sample.rfind(b" ")]
    if not (found := decoded(sample)):
        raise RereadError(f"{file.place} is not text. Give a plain text file, or a folder of them.")
    return found


def lines(file: File, encoding: str) -> Iterator[str]:
    """With their ends as they are. A very long line comes in pieces."""
    # Past the opening a stray byte costs one character, which is better than losing an hour's work.
    with io.TextIOWrapper(file.open(), encoding, "replace", newline="") as stream:
        yield stream.readline(BLOCK).removeprefix("\ufeff")
        yield from iter(lambda: stream.readline(BLOCK), "")


def paragraphs(file: File) -> Iterator[str]:
    """Each on one line. Project Gutenberg's header and licence are left out."""
    start, encoding = opening(file)
    body: Iterable[str] = lines(file, encoding)
    if _BOOK_STARTS.search(start):
        body = islice(dropwhile(lambda line: not _BOOK_STARTS.search(line), body), 1, None)
        body = takewhile(lambda line: not _BOOK_ENDS.match(line), body)
    return filter(None, (" ".join(" ".join(run).split()) for run in _runs(body)))


def read_prose(path: Path) -> str:
    if is_collection(path):
        raise RereadError(f"{path} is a folder or an archive. Give one text file.")
    return "\n\n".join(paragraphs(single_file(path)))


def _runs(body: Iterable[str]) -> Iterator[list[str]]:
    run: list[str] = []
    size = 0
    for line in (line.rstrip("\r\n") for line in body):
        if run and (size > BLOCK or not (run[-1].strip() and wraps(run[-1], line))):
            yield run
            run, size = [], 0
        run.append(line)
        size += len(line)
    yield run
