"""The parts of a typed test. Runs of options are the surest sign, so they are found first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from reread.formats.boilerplate import is_heading
from reread.formats.documents.lines import Line
from reread.formats.typed.labels import ANSWER, OPTION, REMARK, letter_of, number_of

TRUE_OR_FALSE_PROMPT = re.compile(
    r"[(\[]?\b(?:true\s*+(?:/|or|,)?\s*+false|T ?/ ?F)\b[?:.)\]]{0,2}\s*+", re.IGNORECASE
)
_MOST_LINES = 8  # of one option
_ASKS = re.compile(r"[?:？_…]\W{0,3}$|_{2}")


@dataclass
class Item:
    number: int | None
    stem: list[Line]
    options: dict[int, list[Line]] = field(default_factory=dict)  # by letter
    answer: str | None = None  # under it
    listed: str | None = None  # in a list of keys


def outline(lines: Sequence[Line]) -> list[Line | Item]:
    """The items, and the lines between them."""
    parts: list[Line | Item] = []
    done = index = number = 0
    while index < len(lines):
        options, end = _options(lines, index)
        if len(options) > 1 or (options and lines[index].role == "option"):
            item = Item(None, [], options)
            after = _take_answer(lines, end, item)
            if (start := _stem_start(lines, done, index, number, item)) is not None:
                item.stem = [line for line in lines[start:index] if line.role or not REMARK.match(line.text)]
                item.number = number_of(lines[start]) if start < index else None
                parts += [*_between(lines[done:start], number, item.number or 0), item]
                done, number = after, item.number or number
        index = max(end, index + 1, done)
    return [*parts, *_between(lines[done:], number, None)]


def _options(lines: Sequence[Line], start: int) -> tuple[dict[int, list[Line]], int]:
    """The run that begins at `start`, and where it ends."""
    is_boxed = _is_boxed(lines[start])
    if not is_boxed and letter_of(lines[start]) != 0:
        return {}, start
    options, end, last = {0: [lines[start]]}, start + 1, 0
    for index in range(start + 1, len(lines)):
        line = lines[index]
        letter = (len(options) if _is_boxed(line) else None) if is_boxed else letter_of(line)
        if letter is not None and letter not in options and (is_boxed or letter <= max(options) + 3):
            is_remark = False
            for between in lines[end:index]:
                is_remark = is_remark or bool(REMARK.match(between.text))
                options[last] += [] if is_remark else [between]
            options[letter], end, last = [line], index + 1, letter
        elif (
            _is_labelled(line) or index - end >= _MOST_LINES or not (line.follows or REMARK.match(line.text))
        ):
            break
    while end < len(lines) and _goes_on(lines[end]):
        options[last].append(lines[end])
        end += 1
    return options, end


def _is_boxed(line: Line) -> bool:
    return not line.role and bool((found := OPTION.match(line.text)) and found["box"])


def _is_labelled(line: Line) -> bool:
    return number_of(line) is not None or letter_of(line) == 0 or bool(ANSWER.match(line.text))


def _goes_on(line: Line) -> bool:
    is_new = _is_labelled(line) or letter_of(line) is not None or REMARK.match(line.text)
    return line.wrapped and not is_new


def _take_answer(lines: Sequence[Line], start: int, item: Item) -> int:
    """Pass over the key and the remarks under an item, and return where they end."""
    index, in_remark = start, False
    while index < len(lines) and not (line := lines[index]).role:
        if item.answer is None and (found := ANSWER.match(line.text)):
            item.answer, in_remark = line.text[found.end() :].strip("*_ "), False
            item.answer = item.answer[:-1] if found[0][0] in "([" else item.answer
        elif REMARK.match(line.text) or (not item.options and re.match(r"[*=^]+(?: |$)", line.text)):
            in_remark = True
        elif not (in_remark and _goes_on(line)):
            break
        index += 1
    return index


def _stem_start(lines: Sequence[Line], start: int, end: int, before: int, item: Item) -> int | None:
    """None if the run is no question's, as with the lettered paragraphs of a passage."""
    numbered = [
        (index, own)
        for index in range(max(start, end - 60), end)
        if (own := number_of(lines[index])) is not None
    ]
    is_boxed = _is_boxed(item.options[0][0])
    if numbered:
        first, count = numbered[-1]
        inner = numbered[-count:] if 1 < count < len(numbered) else []
        # A stem may list numbered statements of its own.
        if [own for _, own in inner] == list(range(1, count + 1)) and inner:
            outer = numbered[-count - 1]
            first = outer[0] if inner[0][0] - outer[0] <= 3 and outer[1] > before else first
        paragraphs = sum(not line.wrapped for line in lines[first:end])
        asks = _ASKS.search(lines[end - 1].text[-200:])
        opens_a_text = (
            paragraphs > 1
            and not (asks or item.answer)
            and (_is_wordy(item) or is_heading(lines[end - 1].text))
        )
        if not opens_a_text and (
            paragraphs <= 2 or (not is_boxed and (asks or count == before + 1 or paragraphs <= 6))
        ):
            return first
    if start == end or is_boxed:
        return end if item.answer and not is_boxed else None
    if not (item.answer or _ASKS.search(lines[end - 1].text[-200:]) or _is_starred(item)):
        return None
    if not item.answer and _is_wordy(item):
        return None
    first = end - 1
    while first > start and lines[first].wrapped and not re.search(r"[.!]$", lines[first - 1].text):
        first -= 1
    return first


def _is_wordy(item: Item) -> bool:
    return min(sum(len(line.text) for line in own) for own in item.options.values()) > 150


def _is_starred(item: Item) -> bool:
    return any(own[0].text.startswith("*") for own in item.options.values())


def _between(lines: Sequence[Line], before: int, after: int | None) -> Iterator[Line | Item]:
    """A numbered line is an item with no options if its number fits, and otherwise part of a passage."""
    numbers = [own for line in lines if (own := number_of(line)) is not None]
    fits_after = after is None or (
        numbers and numbers[-1] + 1 == after and all(a < b for a, b in pairwise(numbers))
    )
    index = 0
    while index < len(lines):
        line, number, index = lines[index], number_of(lines[index]), index + 1
        if number is None or not (
            before < number < (after or 0) or (fits_after and number in (1, before + 1))
        ):
            yield line
            continue
        item, before = Item(number, [line]), number
        while index < len(lines) and (
            _goes_on(lines[index]) or TRUE_OR_FALSE_PROMPT.fullmatch(lines[index].text)
        ):
            item.stem.append(lines[index])
            index += 1
        index = _take_answer(lines, index, item)
        yield item
