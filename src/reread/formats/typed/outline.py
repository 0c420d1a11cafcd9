"""The parts of a typed test. Runs of options are the surest sign, so they are found first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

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
    """A question as it was typed."""

    number: int | None
    stem: list[Line]
    options: dict[int, list[Line]] = field(default_factory=dict)  # by letter
    answer: str | None = None  # under it
    listed: str | None = None  # in a list of keys


Part = Line | Item


def outline(lines: Sequence[Line]) -> list[Part]:
    """The items, and the lines between them."""
    parts: list[Part] = []
    done = index = number = 0
    while index < len(lines):
        options, end = _options(lines, index)
        if len(options) > 1 or (options and lines[index].role == "option"):
            item = Item(None, [], options)
            after = _take_answer(lines, end, item)
            start = _stem_start(lines, done, index, number, item)
            if start is not None:
                item.stem = [line for line in lines[start:index] if line.role or not REMARK.match(line.text)]
                item.number = number_of(lines[start]) if start < index else None
                parts += [*_between(lines[done:start], number, item.number or 0), item]
                done = after
                number = item.number or number
        index = max(end, index + 1, done)
    return [*parts, *_between(lines[done:], number, None)]


def _options(lines: Sequence[Line], start: int) -> tuple[dict[int, list[Line]], int]:
    """The run that begins at `start`, and where it ends."""
    is_boxed = _is_boxed(lines[start])
    if not is_boxed and letter_of(lines[start]) != 0:
        return {}, start
    options = {0: [lines[start]]}
    end = start + 1
    last = 0
    for index in range(start + 1, len(lines)):
        line = lines[index]
        next_box = len(options) if is_boxed and _is_boxed(line) else None
        letter = next_box if is_boxed else letter_of(line)
        if letter is not None and letter not in options and (is_boxed or letter <= max(options) + 3):
            options[last] += takewhile(lambda between: not REMARK.match(between.text), lines[end:index])
            options[letter] = [line]
            end = index + 1
            last = letter
        elif (
            _is_labelled(line) or index - end >= _MOST_LINES or not (line.follows or REMARK.match(line.text))
        ):
            break
    while end < len(lines) and _goes_on(lines[end]):
        options[last].append(lines[end])
        end += 1
    return options, end


def _is_boxed(line: Line) -> bool:
    label = None if line.role else OPTION.match(line.text)
    return bool(label and label["box"])


def _is_labelled(line: Line) -> bool:
    return number_of(line) is not None or letter_of(line) == 0 or bool(ANSWER.match(line.text))


def _goes_on(line: Line) -> bool:
    is_new = _is_labelled(line) or letter_of(line) is not None or REMARK.match(line.text)
    return line.wrapped and not is_new


def _take_answer(lines: Sequence[Line], start: int, item: Item) -> int:
    """Pass over the key and the remarks under an item, and return where they end."""
    index = start
    in_remark = False
    while index < len(lines) and not lines[index].role:
        line = lines[index]
        if item.answer is None and (found := ANSWER.match(line.text)):
            answer = line.text[found.end() :].strip("*_ ")
            item.answer = answer[:-1] if found[0][0] in "([" else answer
            in_remark = False
        elif REMARK.match(line.text) or (not item.options and re.match(r"[*=^]+(?: |$)", line.text)):
            in_remark = True
        elif not (in_remark and _goes_on(line)):
            break
        index += 1
    return index


def _stem_start(lines: Sequence[Line], start: int, end: int, before: int, item: Item) -> int | None:
    """Where a run of options has its stem. None if it has none, as with a passage's lettered paragraphs."""
    numbers = ((index, number_of(lines[index])) for index in range(max(start, end - 60), end))
    numbered = [(index, number) for index, number in numbers if number is not None]
    is_boxed = _is_boxed(item.options[0][0])
    if numbered:
        first, count = numbered[-1]
        inner = numbered[-count:] if 1 < count < len(numbered) else []
        # A stem may list numbered statements of its own.
        if [number for _, number in inner] == list(range(1, count + 1)) and inner:
            outer = numbered[-count - 1]
            first = outer[0] if inner[0][0] - outer[0] <= 3 and outer[1] > before else first
        paragraphs = sum(not line.wrapped for line in lines[first:end])
        asks = _ASKS.search(lines[end - 1].text[-200:])
        opens_a_text = (
            paragraphs > 1
            and not (asks or item.answer)
            and (_is_wordy(item) or is_heading(lines[end - 1].text))
        )
        is_like_a_stem = asks or count == before + 1 or paragraphs <= 6
        if not opens_a_text and (paragraphs <= 2 or (is_like_a_stem and not is_boxed)):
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
    return min(sum(len(line.text) for line in lines) for lines in item.options.values()) > 150


def _is_starred(item: Item) -> bool:
    return any(lines[0].text.startswith("*") for lines in item.options.values())


def _between(lines: Sequence[Line], before: int, after: int | None) -> Iterator[Part]:
    """A numbered line is an item with no options if its number fits, and otherwise part of a passage."""
    numbers = [number for number in map(number_of, lines) if number is not None]
    fits_after = after is None or (
        numbers and numbers[-1] + 1 == after and all(a < b for a, b in pairwise(numbers))
    )
    index = 0
    while index < len(lines):
        line = lines[index]
        number = number_of(line)
        index += 1
        if number is None or not (
            before < number < (after or 0) or (fits_after and number in (1, before + 1))
        ):
            yield line
            continue
        item = Item(number, [line])
        before = number
        while index < len(lines) and (
            _goes_on(lines[index]) or TRUE_OR_FALSE_PROMPT.fullmatch(lines[index].text)
        ):
            item.stem.append(lines[index])
            index += 1
        index = _take_answer(lines, index, item)
        yield item
