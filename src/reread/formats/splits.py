"""Picking a split by the words in files' paths."""

import re
from collections.abc import Sequence

from reread.core.errors import RereadError

_SPLITS = {"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}


def pick(names: Sequence[str], split: str | None, default: str | None, place: str) -> list[str]:
    """The names in a split. `split` may narrow further with any word of a path, as in `test/middle`."""
    words = {name: _words(name) for name in names}
    present = sorted({word for own in words.values() for word in own & set(_SPLITS.values())})
    if split is None and len(present) < 2:
        return list(names)
    if split is None and default not in present:
        raise RereadError(f"{place} has several splits. Choose one with --split: {', '.join(present)}.")
    wanted = _words(split or default or "")
    picked = [name for name in names if wanted <= words[name]]
    if not picked and not present and wanted <= _words(place):  # the folder of that split was given
        return list(names)
    if not picked:
        hint = f"It has: {', '.join(present)}." if present else "It has no splits, so leave --split out."
        raise RereadError(f"{place} has no split {split!r}. {hint}")
    return picked


def _words(name: str) -> set[str]:
    """Only the last split word counts: Story Cloze's dev file is `cloze_test_val...`."""
    words = re.findall(r"[a-z0-9]+", name.lower())
    splits = [_SPLITS[word] for word in words if word in _SPLITS]
    return {word for word in words if word not in _SPLITS} | set(splits[-1:])
