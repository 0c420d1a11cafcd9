"""The sentences of a corpus, streamed from lists of them or from running text."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from reread.errors import RereadError
from reread.formats.sources import File, encoding_of, is_collection, list_files, single_file
from reread.text.sentences import LONGEST, split_sentences

logger = logging.getLogger(__name__)

_SUFFIXES = (".txt", ".text", ".md", "")
_SAMPLE_BYTES = 2**20
_BLOCK = 100_000  # characters of running text that are split at a time
_FULL_STOP_INSIDE = re.compile(r"[a-z][.!?][\"”’]? +[\"“]?[A-Z]")
_FULL_STOP_AT_END = re.compile(r"[.!?][\"”’]?\s*$")


def corpus_files(path: Path) -> list[File]:
    if not is_collection(path):
        return [single_file(path)]
    files = list_files(path)
    texts = [file for file in files if file.suffix in _SUFFIXES]
    if not texts:
        raise RereadError(f"{path} has no text files (.txt or .md) to index.")
    if len(texts) < len(files):
        logger.warning(f"Passed over {len(files) - len(texts)} files in {path} that are not .txt or .md.")
    return texts


def corpus_sentences(file: File) -> Iterator[tuple[int, str]]:
    """Each sentence with its offset in the file's text, counted in characters with line ends as they are."""
    sample = file.head(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES and b"\0" not in sample:  # do not end in the middle of a character
        sample = sample[: sample.rfind(b" ")]
    if not (encoding := encoding_of(sample)):
        raise RereadError(f"{file.place} is not text. A corpus is a text file, or a folder of them.")
    is_list = _is_list(sample.decode(encoding).splitlines())
    # Past the sample a stray byte costs one character, which is better than losing an hour's indexing.
    with io.TextIOWrapper(file.open(), encoding, "replace", newline="") as stream:
        lines = iter(lambda: stream.readline(_BLOCK), "")
        yield from _listed(lines) if is_list else _running(lines)


def _is_list(lines: list[str]) -> bool:
    """In running text, full stops fall inside the lines. In a list they fall at the ends, or are left out."""
    inside = sum(bool(_FULL_STOP_INSIDE.search(line)) for line in lines)
    at_end = sum(bool(_FULL_STOP_AT_END.search(line)) for line in lines)
    written = sum(bool(line.strip()) for line in lines)
    return 10 * inside < written or (inside < at_end / 2 and at_end > 0.7 * written)


def _listed(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    offset = 0
    for line in lines:
        text = line.strip()
        if text.count('"') == 2 and text[0] == text[-1] == '"':  # as OpenBookQA's facts are
            text = text[1:-1]
        if len(text) > LONGEST:
            yield from ((offset + sentence.start, sentence.text) for sentence in split_sentences(line))
        elif text:
            yield offset + line.index(text), text
        offset += len(line)


def _running(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    offset, size = 0, 0
    block: list[str] = []
    for line in lines:
        block.append(line)
        if (size := size + len(line)) >= _BLOCK:
            text = "".join(block)
            sentences = split_sentences(text)
            kept = sentences.pop().start if sentences else len(text)  # the last may go on in the next block
            yield from ((offset + sentence.start, sentence.text) for sentence in sentences)
            offset, size, block = offset + kept, 0, [text[kept:]]
    yield from ((offset + sentence.start, sentence.text) for sentence in split_sentences("".join(block)))
