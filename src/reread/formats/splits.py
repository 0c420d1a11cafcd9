"""Picking a split by the words in files' paths."""

import re
from collections.abc import Sequence

from reread.core.errors import Remedy, RereadError

_SPLITS = {"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}


def pick(names: Sequence[str], split: str | None, default: str | None, place: str) -> list[str]:
    """The names in a split. `split` may narrow further with any word of a path, as in `test/middle`."""
    words = {name: _words(name) for name in names}
    present = sorted(set(_SPLITS.values()) & set().union(*words.values()))
    if split is None and len(present) < 2:
        return list(names)
    if split is None and default not in present:
        raise RereadError(
            f"{place} has several splits: {', '.join(present)}.", Remedy("Choose one with {split}.")
        )
    wanted = _words(split or default or "")
    picked = [name for name in names if wanted <= words[name]]
    if not picked and not present and wanted <= _words(place):  # the folder of that split was given
        return list(names)
    if not picked and not present:
        raise RereadError(f"{place} has no split {split!r}. It has no splits.", Remedy("Leave {split} out."))
    if not picked:
        raise RereadError(f"{place} has no split {split!r}. It has: {', '.join(present)}.")
    return picked


def _words(name: str) -> set[str]:
    """The words of a path. Only the last split word counts: Story Cloze's dev file is `cloze_test_val...`."""
    words = re.findall(r"[a-z0-9]+", name.lower())
    splits = [_SPLITS[word] for word in words if word in _SPLITS]
    return {word for word in words if word not in _SPLITS} | set(splits[-1:])
