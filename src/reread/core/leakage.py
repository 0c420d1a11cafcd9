"""Which items are about the same text: for holding out dev data, and for warning of a leak."""

import hashlib
from collections.abc import Iterable, Sequence

from reread.core.example import Example
from reread.core.question import Question


def by_passage(items: Sequence[Question | Example]) -> list[list[int]]:
    """Indices, grouped by passage or first text, or by question and options where there is none."""
    groups: dict[str, list[int]] = {}
    for index, item in enumerate(items):
        if isinstance(item, Example):
            text = item.text
        else:
            text = item.passage.strip() or " ".join([item.question, *sorted(item.options)])
        groups.setdefault(_plain(text), []).append(index)
    return list(groups.values())


def passage_digests(items: Iterable[Question | Example]) -> frozenset[str]:
    """An example counts as seen only with both its texts: published sets reuse single sentences."""
    texts = {
        f"{item.text} {item.second or ''}" if isinstance(item, Example) else item.passage for item in items
    }
    return frozenset(hashlib.sha256(text.encode()).hexdigest()[:16] for text in map(_plain, texts) if text)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
