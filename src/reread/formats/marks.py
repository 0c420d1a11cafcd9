"""Keys that are marked on the options themselves: by a star, a word, or a look such as bold."""

import re
from collections.abc import Sequence

from reread.formats.styled import Look, cut, look_of

_WORD = r"[(\[](?:correct(?: answer)?|right(?: answer)?|answer|key)[)\]]|[✓✔☑✅]\ufe0f?"
_BEFORE = re.compile(rf"(?:\*(?![^*]*\*)|{_WORD})\s*(?=\S)", re.IGNORECASE)
_AFTER = re.compile(rf"(?<=.)(?:{_WORD}|(?:<-+|←|[-–—] ) ?correct(?: answer)?)$", re.IGNORECASE)
_TRUTHS = {
    "t": True,
    "true": True,
    "y": True,
    "yes": True,
    "f": False,
    "false": False,
    "n": False,
    "no": False,
}
TRUE_OR_FALSE = ("True", "False")


def unmarked(option: str) -> tuple[str, bool]:
    """The option without its mark, and whether it had one."""
    if before := _BEFORE.match(option):
        return cut(option, before.end()), True
    if after := _AFTER.search(option, max(0, len(option) - 30)):
        return cut(option, 0, after.start()), True
    if len(option) > 4 and option.startswith("**") and option.find("**", 2) == len(option) - 2:
        return cut(option, 2, -2), True
    if len(option) > 1 and option.find("*") == len(option) - 1:
        return cut(option, 0, -1), True
    return option, False


def standing_out(options: Sequence[str], look: Look) -> list[int]:
    """The options that have a look which not all of them have."""
    found = [index for index, option in enumerate(options) if option and look_of(option) & look]
    return found if len(found) < sum(map(bool, options)) else []


def look_of_keys(questions: Sequence[Sequence[str]]) -> Look | None:
    """The look that singles out options in most questions. Italics in a few are only titles."""
    counts = {look: sum(bool(standing_out(options, look)) for options in questions) for look in Look}
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(questions) > 0 else None


def truth(text: str) -> bool | None:
    return _TRUTHS.get(text.strip(" .").casefold())
