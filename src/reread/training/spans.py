"""A corpus as spans of tokens. It lies on disk, so it may be larger than memory."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import fingerprint
from reread.core.writing import atomic_file
from reread.formats import prose
from reread.formats.sources import File
from reread.prompts.tokenizer import Tokenizer
from reread.tasks.language import Span

_DEV_SHARE = 0.02
_LARGEST_DEV = 2**17  # tokens
_AT_ONCE = 256  # paragraphs


class Spans(Sequence[Span]):
    """Some of the spans of `length` tokens into which a file of them is cut."""

    def __init__(self, tokens: Path, length: int, picked: Any = None) -> None:
        self.tokens, self.length = tokens, length
        self.picked = np.arange(tokens.stat().st_size // (4 * length)) if picked is None else picked

    def __len__(self) -> int:
        return len(self.picked)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Spans(self.tokens, self.length, self.picked[index])
        offset = 4 * self.length * int(self.picked[index])
        return Span(np.fromfile(self.tokens, "<u4", self.length, offset=offset).tolist())

    @property
    def digest(self) -> str:
        return fingerprint(self.tokens.name, self.length, len(self), self.picked[:64].tolist())

    def split(self, share: float | None) -> tuple["Spans", "Spans"]:
        """For training and for dev, whose spans are spread evenly over the corpus."""
        wanted = share * len(self) if share else min(_DEV_SHARE * len(self), _LARGEST_DEV / self.length)
        count = min(max(1, round(wanted)), len(self) - 1)
        held = ((np.arange(count) + 0.5) * len(self) / count).astype(int)
        return Spans(self.tokens, self.length, np.delete(self.picked, held)), Spans(
            self.tokens, self.length, self.picked[held]
        )


def spans_of(files: Sequence[File], digest: str, tokenizer: Tokenizer, length: int, folder: Path) -> Spans:
    """The files are tokenised into `folder`, unless they have been already."""
    path = folder / f"{fingerprint(digest, tokenizer.digest)}.tokens"
    if not path.exists():
        with (
            atomic_file(path) as scratch,
            scratch.open("wb") as out,
            progress.bar("tokenising", len(files)) as advance,
        ):
            for file in files:
                for ids in _document(file, tokenizer):
                    out.write(np.array(ids, "<u4").tobytes())
                advance()
    if (size := path.stat().st_size // 4) < 2 * length:
        raise RereadError(
            f"The text has {size:,} tokens, and it takes two spans of {length}. Add more, or lower --window."
        )
    return Spans(path, length)


def text_digest(files: Sequence[File]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open() as stream:
            while block := stream.read(2**20):
                digest.update(block)
        digest.update(b"\0")
    return digest.hexdigest()


def _document(file: File, tokenizer: Tokenizer) -> Iterator[list[int]]:
    paragraphs = prose.paragraphs(file)
    if tokenizer.start is not None:
        yield [tokenizer.start]
    while some := list(islice(paragraphs, _AT_ONCE)):
        yield from tokenizer.lines(some)
