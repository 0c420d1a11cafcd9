"""Running text, streamed from files of any size."""

import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import dropwhile, islice, takewhile
from pathlib import Path

from reread.core.errors import RereadError
from reread.core.question import PICTURE_SIGN
from reread.formats import documents
from reread.formats.documents.lines import BESIDE_THE_TEXT, Document, Line, running_text
from reread.formats.problems import NotQuestions, Problems
from reread.formats.sources import (
    File,
    decode,
    decoded,
    is_collection,
    list_files,
    single_file,
    without_colour_codes,
)
from reread.text.sentences import ends_a_sentence, wraps

logger = logging.getLogger(__name__)

BLOCK = 100_000  # characters that are held at a time

_SUFFIXES = (".txt", ".text", ".md", "")
READABLE = (*_SUFFIXES, ".markdown", *documents.SUFFIXES)
_DOCUMENTS = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"<!DOCTYP", b"<!doctyp", b"<html")
_SAMPLE_BYTES = 2**20
_BOOK_STARTS = re.compile(r"\*\*\* ?START OF TH\w+ PROJECT GUTENBERG")
_BOOK_ENDS = re.compile(r"\*\*\* ?END OF TH\w+ PROJECT GUTENBERG|End of (the )?Project Gutenberg")


def text_files(path: Path, suffixes: Sequence[str] = _SUFFIXES) -> list[File]:
    if not is_collection(path):
        return [single_file(path)]
    files = list_files(path)
    texts = [file for file in files if file.suffix in suffixes]
    listed = ", ".join(filter(None, suffixes))
    if not texts:
        raise RereadError(f"{path} has no text files ({listed}).")
    if len(texts) < len(files):
        logger.warning(f"Passed over {len(files) - len(texts)} files in {path} that are none of {listed}.")
    return texts


def readable_files(path: Path, *, keep_markdown: bool = False) -> list[File]:
    """The text files under a path, and its documents in the form of their plain text."""
    found = text_files(path, READABLE)
    files = []
    for file in found:
        try:
            files.append(
                file if keep_markdown and file.suffix in documents.MARKDOWN else _as_plain_text(file)
            )
        except NotQuestions as reason:
            if len(found) == 1:
                raise
            logger.warning("Passed over a file. %s", reason)
    return files


def _as_plain_text(file: File) -> File:
    """A document as a file of its text. A plain file is left as it is, to be streamed."""
    is_marked_up = file.suffix in (*documents.SUFFIXES, *documents.MARKDOWN)
    if not (is_marked_up or file.head(8).startswith(_DOCUMENTS)):
        return file
    document = documents.read(file.read(), file.place, file.suffix, Problems(), as_prose=True)
    if document is None:
        return file
    if (scans := document.scanned_pages) and not document.has_a_cover:
        raise NotQuestions(
            f"{file.place} has scanned pages, whose text cannot be read: {', '.join(map(str, scans[:20]))}. "
            "Run it through OCR, or save the other pages as a new file."
        )
    data = _text_of(document).encode()
    return replace(file, open=partial(io.BytesIO, data), size=len(data))


def _text_of(document: Document) -> str:
    """A document's running text, without its running heads, pictures and captions."""
    lines = (line for line in document.lines if line.style not in BESIDE_THE_TEXT)
    bare = (line._replace(text=PICTURE_SIGN.sub("", line.text).strip()) for line in lines)
    return running_text(_in_paragraphs(line for line in bare if line.text))


def _in_paragraphs(lines: Iterable[Line]) -> Iterator[Line]:
    """A book parts its paragraphs by an indent or a short last line, with no space between them."""
    after_a_sentence = False
    for line in lines:
        yield line._replace(follows=False) if after_a_sentence and not line.wrapped else line
        after_a_sentence = ends_a_sentence(line.text)


def opening(file: File) -> tuple[str, str]:
    """The first megabyte or so of a file, and its encoding."""
    sample = file.head(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES and b"\0" not in sample:  # do not end in the middle of a character
        sample = sample[: max(sample.rfind(b" "), sample.rfind(b"\n"))]
    found = decoded(sample)
    if found is None:
        raise RereadError(f"{file.place} is not text. Give a plain text file.")
    found.note_encoding(file.place, Problems())
    return found.text, found.encoding


def lines(file: File, encoding: str) -> Iterator[str]:
    """A file's lines, with their ends as they are. A very long line comes in pieces."""
    # Past the opening a stray byte costs one character, which is better than losing an hour's work.
    with io.TextIOWrapper(file.open(), encoding, "replace", newline="") as stream:
        yield stream.readline(BLOCK).removeprefix("\ufeff")
        yield from iter(lambda: stream.readline(BLOCK), "")


def paragraphs(file: File) -> Iterator[str]:
    """A file's paragraphs, each on one line. Project Gutenberg's header and licence are left out."""
    start, encoding = opening(file)
    body: Iterable[str] = lines(file, encoding)
    if _BOOK_STARTS.search(start):
        body = islice(dropwhile(lambda line: not _BOOK_STARTS.search(line), body), 1, None)
        body = takewhile(lambda line: not _BOOK_ENDS.match(line), body)
    return filter(None, (" ".join(" ".join(run).split()) for run in _runs(body)))


def read_prose(path: Path) -> str:
    if is_collection(path):
        raise RereadError(f"{path} is a folder or an archive. Give one file.")
    return prose_of(single_file(path))


def prose_of(file: File) -> str:
    return "\n\n".join(paragraphs(_as_plain_text(file)))


def read_passage(path: Path) -> str:
    """A file's text. A plain file is taken just as it is, since evidence counts its characters."""
    text = None if is_collection(path) else decode(_as_plain_text(single_file(path)).read(), str(path))
    if text is None:
        raise RereadError(f"{path} is not text, Word, PDF or HTML.")
    return text


def _runs(body: Iterable[str]) -> Iterator[list[str]]:
    run: list[str] = []
    size = 0
    for line in (without_colour_codes(line).rstrip("\r\n") for line in body):
        if run and (size > BLOCK or not (run[-1].strip() and wraps(run[-1], line))):
            yield run
            run = []
            size = 0
        run.append(line)
        size += len(line)
    yield run
