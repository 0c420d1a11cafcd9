"""The sentences of a corpus, streamed from lists of them or from running text."""

import re
from collections.abc import Iterable, Iterator

from reread.formats import documents, prose
from reread.formats.documents import markup
from reread.formats.sources import File
from reread.text.sentences import LONGEST, split_sentences

_MARKDOWN = re.compile(r"^[-#>+]|[*`_]|\]\(")
_FULL_STOP_INSIDE = re.compile(r"[a-z][.!?][\"”’]? +[\"“]?[A-Z]")
_FULL_STOP_AT_END = re.compile(r"[.!?][\"”’]?\s*$")


def corpus_sentences(file: File) -> Iterator[tuple[int, str]]:
    """Each sentence with its offset in the file's text, counted in characters with line ends as they are."""
    start, encoding = prose.opening(file)
    lines = prose.lines(file, encoding)
    sentences = _listed(lines) if _is_list(start.splitlines()) else _running(lines)
    return _without_markdown(sentences) if file.suffix in documents.MARKDOWN else sentences


def _without_markdown(sentences: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for start, text in sentences:
        plain = markup.plain(markup.from_markdown(text)) if _MARKDOWN.search(text) else text
        yield from [(start + max(0, text.find(plain)), str(plain))] if plain else []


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
        if (size := size + len(line)) >= prose.BLOCK:
            text = "".join(block)
            sentences = split_sentences(text)
            kept = sentences.pop().start if sentences else len(text)  # the last may go on in the next block
            yield from ((offset + sentence.start, sentence.text) for sentence in sentences)
            offset, size, block = offset + kept, 0, [text[kept:]]
    yield from ((offset + sentence.start, sentence.text) for sentence in split_sentences("".join(block)))
