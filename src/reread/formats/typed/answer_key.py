"""Keys in a typed test: a list of them after the questions, and what one key says."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reread.core.errors import RereadError, excerpt
from reread.formats.documents.lines import Line
from reread.formats.marks import truth
from reread.formats.typed.labels import OPTION
from reread.text.words import comparable

NOT_KNOWN = "(no key)"
NONE_RIGHT = "(none)"

_HEADING = re.compile(
    r"[#*_\s]*+(?:[\w'’ ]{1,60}[-–—:]\s*)?"
    r"(?:(?:teacher['’]?s?|correct|test|quiz|exam)\s+)?"
    r"(?:answers?(?:\s+(?:key|sheet))?|keys?|solutions?|mark scheme)"
    r"(?:\s+(?:and explanations|(?:for|to) [\w ]{1,30}))?(?:\s*\([^()]*\)|\s+[-–—] [^.?]{1,60})?[*_]*"
    r"(?:\s*:[*_\s]*+(?=\d+\W)|[:*_\s]*$)",
    re.IGNORECASE,
)
_NUMBER = r"(?:Q(?:uestion)?\.? ?|#|\()?(\d{1,5})(?:\s*+[-–.):=]{1,2}\s*+|\s++|(?=[A-Za-z]\b))"
_LETTERS = r"\(?[A-Za-z]\)?(?:(?:\s*[,;/&+]\s*|,?\s+and\s+)\(?[A-Za-z]\b\)?)*|[A-H]{2,6}"
_PAIR = re.compile(rf"{_NUMBER}((?i:true|false)|{_LETTERS})(?![^\W\d]|['’])[.,;\s]*+")
_ENTRY = re.compile(rf"{_NUMBER}(?i:(?:correct )?ans(?:wer)?\s*:\s*)?(\S.*)", re.DOTALL)
_RANGE = re.compile(r"(\d{1,5})\s*[-–~]\s*(\d{1,5})[.:\s]*((?:[A-H] ?)+)")
_KEY = re.compile(
    rf"(?:(?i:option|choice) )?({_LETTERS})(?:[.):]?$|[.):]?\s*[-–—(]\s*|[.):]\s+|(?<=\))\s+|\t)"
)

KeysByNumber = dict[int, list[str]]  # a test that counts each part from 1 has several for one


def split_off(lines: Sequence[Line]) -> tuple[list[Line], KeysByNumber]:
    """The test without its lists of keys, and those keys."""
    last_option = max((index for index, line in enumerate(lines) if _has_letter(line)), default=0)
    test: list[Line] = []
    keys: list[str] = []
    is_listing = False
    is_last_part = False
    for index, line in enumerate(lines):
        is_styled_as_test = line.role in ("passage", "question", "option")
        heading = _HEADING.match(line.text[:200]) if test and not is_styled_as_test else None
        may_be_keys = not is_styled_as_test and (is_listing or index > last_option > 0)
        if heading and _lists(lines, index, heading):
            is_listing = True
            is_last_part = is_last_part or index > last_option
            keys.append(line.text[heading.end() :])
        elif is_last_part or (may_be_keys and _pairs(line.text)):
            if line.wrapped and keys and not _ENTRY.match(line.text):
                keys[-1] += f" {line.text}"
            else:
                keys.append(line.text)
        else:
            test.append(line)
            is_listing = False
    listed: KeysByNumber = defaultdict(list)
    for number, key in _entries(keys):
        listed[number].append(key)
    return test, listed


def _has_letter(line: Line) -> bool:
    label = OPTION.match(line.text)
    return bool(label and label["letter"])


def _lists(lines: Sequence[Line], index: int, heading: re.Match[str]) -> bool:
    """Whether numbered keys come under it. "Answer:" may also be a space to write in, above the next item."""
    following = [lines[index].text[heading.end() :], *(line.text for line in lines[index + 1 : index + 5])]
    if re.fullmatch(r"\W*(?:answer|solution|key)\W*", heading[0], re.IGNORECASE):
        return bool(_pairs(following[0] or "".join(following[1:2])))
    return any(re.search(r"\d", text[:20]) for text in following)


def _pairs(text: str) -> list[tuple[int, str]]:
    """The keys in a line that has nothing else, such as "1. B  2. A" or "1-5 BACDA"."""
    if not _RANGE.sub("", text).strip(" \t,;"):
        runs = [(range(int(a), int(b) + 1), keys.replace(" ", "")) for a, b, keys in _RANGE.findall(text)]
        return [
            pair
            for numbers, keys in runs
            if len(numbers) == len(keys)
            for pair in zip(numbers, keys, strict=True)
        ]
    found = []
    position = 0
    while pair := _PAIR.match(text, position):
        found.append((int(pair[1]), pair[2]))
        position = pair.end()
    return found if position == len(text) else []


def _entries(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    numbers: list[int] = []
    for text in (line.replace("**", "").replace("|", "\t").strip("-• \t") for line in lines):
        cells = text.split()
        across = [int(cell) for cell in cells if re.fullmatch(r"\d{1,5}", cell)]
        if numbers and not across and len(cells) >= len(numbers):  # a table with the numbers above the keys
            yield from zip(numbers, cells[-len(numbers) :], strict=True)
        elif pairs := _pairs(text):
            yield from pairs
        elif len(across) > max(2, len(cells) - 2):
            numbers = across
            continue
        elif entry := _ENTRY.match(text):
            yield int(entry[1]), entry[2]
        if text:
            numbers = []


def chosen(key: str, options: Sequence[str]) -> tuple[list[int] | None, str]:
    """The options that a key names by letter or by their words, and what else it says."""
    key = key.replace("**", "").strip()
    if key.startswith((NOT_KNOWN, NONE_RIGHT)):
        return None if key.startswith(NOT_KNOWN) else [], key.partition("— ")[2]
    texts = list(map(comparable, options))
    truths = list(map(truth, options))
    verdict = truth(re.split(r"[^A-Za-z]", key, maxsplit=1)[0])
    if verdict is not None and set(truths) == {True, False}:
        return [truths.index(verdict)], ""
    if found := _KEY.match(key):
        letters = re.sub(r"\band\b|[^A-Za-z]", "", found[1]).upper()
        indices = [ord(letter) - ord("A") for letter in letters]
        if max(indices) < len(options):
            return indices, key.partition("— ")[2]
    if texts.count(comparable(key)) == 1:
        return [texts.index(comparable(key))], ""
    letter, _, words = key.partition(" ")
    if comparable(words) in texts and letter.upper() == chr(ord("A") + texts.index(comparable(words))):
        return [texts.index(comparable(words))], ""
    raise RereadError(
        f"Its key is {excerpt(key)}, which is none of its {len(options)} options. Write a letter."
    )
