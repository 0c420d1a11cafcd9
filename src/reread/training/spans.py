"""A corpus as spans of tokens. It lies on disk, so it may be larger than memory."""

import hashlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import overload

import numpy as np
from numpy.typing import NDArray

from reread.core import progress
from reread.core.errors import Remedy, RereadError
from reread.core.files import fingerprint
from reread.core.writing import atomic_file
from reread.formats import prose
from reread.formats.sources import File
from reread.prompts.tokenizer import Tokenizer
from reread.tasks.language import Span

_DEV_SHARE = 0.02
_LARGEST_DEV = 2**17  # tokens
_PARAGRAPHS_AT_ONCE = 256
_TOKEN = np.dtype("<u4")  # on disk


class Spans(Sequence[Span]):
    """Some of the spans of `length` tokens into which a file of tokens is cut."""

    def __init__(self, tokens: Path, length: int, picked: NDArray[np.intp]) -> None:
        self.tokens = tokens
        self.length = length
        self.picked = picked  # the spans' numbers in the file

    def __len__(self) -> int:
        return len(self.picked)

    @overload
    def __getitem__(self, index: int) -> Span: ...

    @overload
    def __getitem__(self, index: slice) -> "Spans": ...

    def __getitem__(self, index: int | slice) -> "Span | Spans":
        if isinstance(index, slice):
            return Spans(self.tokens, self.length, self.picked[index])
        offset = _TOKEN.itemsize * self.length * int(self.picked[index])
        return Span(np.fromfile(self.tokens, _TOKEN, self.length, offset=offset).tolist())

    @property
    def digest(self) -> str:
        """The file's name is a digest of its text, so it need not be read."""
        return fingerprint(self.tokens.name, self.length, len(self), self.picked[:64].tolist())

    def split(self, dev_share: float | None) -> tuple["Spans", "Spans"]:
        """Training spans and dev spans. The dev spans are spread evenly over the corpus."""
        wanted = (
            dev_share * len(self) if dev_share else min(_DEV_SHARE * len(self), _LARGEST_DEV / self.length)
        )
        count = min(max(1, round(wanted)), len(self) - 1)
        held = ((np.arange(count) + 0.5) * len(self) / count).astype(int)
        training = Spans(self.tokens, self.length, np.delete(self.picked, held))
        return training, Spans(self.tokens, self.length, self.picked[held])


def spans_of(files: Sequence[File], digest: str, tokenizer: Tokenizer, length: int, folder: Path) -> Spans:
    """All the spans of some files, which are tokenised into `folder` unless they have been already."""
    path = folder / f"{fingerprint(digest, tokenizer.digest)}.tokens"
    if not path.exists():
        with (
            atomic_file(path) as scratch,
            scratch.open("wb") as out,
            progress.bar("tokenising", len(files)) as advance,
        ):
            for file in files:
                if tokenizer.start is not None:
                    out.write(np.array([tokenizer.start], _TOKEN).tobytes())
                paragraphs = prose.paragraphs(file)
                while some := list(islice(paragraphs, _PARAGRAPHS_AT_ONCE)):
                    out.writelines(np.array(ids, _TOKEN).tobytes() for ids in tokenizer.lines(some))
                advance()
    size = path.stat().st_size // _TOKEN.itemsize
    if size < 2 * length:
        raise RereadError(
            f"The text has {size:,} tokens, and it takes two spans of {length}.",
            Remedy("Add more, or lower {window}."),
        )
    return Spans(path, length, np.arange(size // length))


def text_digest(files: Sequence[File]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open() as stream:
            while block := stream.read(2**20):
                digest.update(block)
        digest.update(b"\0")
    return digest.hexdigest()
