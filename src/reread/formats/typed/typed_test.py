"""Tests that were typed, in Word, PDF or plain text. Aiken and text2qti are two strict ways to type one."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.question import Question
from reread.formats import marks
from reread.formats.boilerplate import is_boilerplate, is_prose
from reread.formats.documents.lines import Line, running_text
from reread.formats.exam import ExamBuilder
from reread.formats.problems import Problems
from reread.formats.styled import Look, cut
from reread.formats.tables.rows import SELECT_ALL
from reread.formats.typed import answer_key
from reread.formats.typed.labels import NUMBER, REMARK, one_to_a_line, unlabelled
from reread.formats.typed.outline import TRUE_OR_FALSE_PROMPT, Item, Part, outline

_GIVEN_TEXT = re.compile(
    r"(?:text|passage(?: \d+)?|(?P<description>quiz description)):\s*+(?=\S)", re.IGNORECASE
)
_ONLY_SELECT_ALL = re.compile(r"\(?select all that apply\.?\)?", re.IGNORECASE)
_LINES_TO_AN_OPTION = 20  # A text with more is a book that happens to have a list


@dataclass(frozen=True)
class Outline:
    """A text as the parts of a test, before it is known to be one."""

    parts: list[Part]
    unused_keys: list[int]  # numbers in its list of keys that fit no one item

    @property
    def asked(self) -> list[Item]:
        """The items that are multiple choice, or true or false."""
        items = (part for part in self.parts if isinstance(part, Item))
        return [item for item in items if item.options or _is_true_or_false(item)]


def parse(lines: Sequence[Line]) -> Outline:
    """The items, each with its key from a list of them, and the lines between the items."""
    test, listed = answer_key.split_off(list(one_to_a_line(lines)))
    parts = outline(test)
    items = [part for part in parts if isinstance(part, Item)]
    uses = Counter(item.number for item in items)
    for item in items:
        keys = listed.get(item.number or -1, [])
        if keys and len(keys) == uses[item.number]:
            item.listed = keys.pop(0)
            uses[item.number] -= 1
    unused = sorted(number for number, keys in listed.items() if keys)
    return Outline(parts, unused)


def is_test(test: Outline) -> bool:
    """Whether it has keys, or else enough questions for its length."""
    asked = test.asked
    is_sure = any(item.answer or item.listed or item.options[0][0].role for item in asked if item.options)
    numbered_options = sum(len(item.options) or 2 for item in asked if item.number)
    has_enough = _LINES_TO_AN_OPTION * numbered_options > len(test.parts)
    is_mostly_items = bool(asked) and 2 * len(asked) >= len(test.parts)
    return is_sure or has_enough or is_mostly_items


def read(test: Outline, place: str, problems: Problems) -> list[Question]:
    asked = test.asked
    look = marks.look_of_keys(
        [_options(item)[0] for item in asked if item.options and not (item.answer or item.listed)]
    )
    if look:
        problems.note(f"{place}: the keys are read from the options' {str(look.name).lower()}.")
    if unused := test.unused_keys:
        problems.note(f"{place}: the list of keys has numbers that fit no one question: {unused[:10]}.")
    stars = _stars_are_marks([item for item in asked if item.options], look)
    found = ExamBuilder(place, problems)
    for _, group in groupby(test.parts, type):
        run = list(group)
        found.text(_passage([part for part in run if isinstance(part, Line)]))
        for item in (part for part in run if isinstance(part, Item)):
            name = item.number or repr(running_text(item.stem)[:40])
            with problems.at(f"{place}, question {name}", partial(_salvage, item, found.passage())):
                _ask(item, look, found, stars=stars)
    return found.questions()


def _is_true_or_false(item: Item) -> bool:
    key = re.match("[A-Za-z]*", item.answer or item.listed or "")
    has_verdict = key and key[0].lower() in ("true", "false", "t", "f")
    return not item.options and bool(
        has_verdict or TRUE_OR_FALSE_PROMPT.search(running_text(item.stem)[-500:])
    )


def _options(item: Item, *, stars: bool = False) -> tuple[list[str], list[int]]:
    """The options' words, and those with a mark. `stars` says whether a star in the words may be one."""
    labelled = [unlabelled(item.options[letter]) for letter in sorted(item.options)]
    texts = [text for text, _ in labelled]
    if any(lines[0].role for lines in item.options.values()):
        return texts, []
    by_label = [index for index, (_, is_marked) in enumerate(labelled) if is_marked]
    return (texts, by_label) if by_label else marks.unmarked(texts, stars=stars)


def _stars_are_marks(items: Sequence[Item], look: Look | None) -> bool:
    """Whether a star among an option's words marks it as right, or belongs to it, as in "char*"."""
    if not (look or any(item.answer or item.listed for item in items)):
        return True
    starred = []
    keys = []
    for item in items:
        options, marked = _options(item, stars=True)
        key = marks.standing_out(options, look) if look else None
        if written := item.answer or item.listed:
            with suppress(RereadError):  # it is reported with its question
                key = answer_key.chosen(written, options)[0]
        starred.append(marked)
        keys.append(key)
    return marks.stars_repeat_the_keys(starred, keys)


def _ask(item: Item, look: Look | None, found: ExamBuilder, *, stars: bool) -> None:
    if not (item.options or _is_true_or_false(item)):
        found.leave_out()
        return
    if missing := set(range(len(item.options))) - item.options.keys():
        raise RereadError(f"It has no option {chr(ord('A') + min(missing))}. Letter its options in order.")
    options, marked = _options(item, stars=stars) if item.options else (list(marks.TRUE_OR_FALSE), [])
    said = [answer_key.chosen(key, options) for key in (item.answer, item.listed) if key]
    if len(said) > 1 and said[0][0] != said[1][0]:
        raise RereadError(
            f"Its key is {item.answer}, and in the list of keys {item.listed}. Make them agree."
        )
    if said and marked and marked != said[0][0]:  # then the marks are the options' own
        options = [unlabelled(item.options[letter])[0] for letter in sorted(item.options)]
    if look and not marked:
        marked = marks.standing_out(options, look)
    key, feedback = said[0] if said else (marked or None, "")
    lines = [line for line in item.stem if line.role or not _is_only_a_prompt(line.text, item)]
    stem = running_text(line._replace(follows=True) for line in lines)
    if item.number is not None and (number := NUMBER.match(stem)):
        stem = cut(stem, number.end(), -2 if number[0].count("**") == 1 and stem.endswith("**") else None)
    is_boxed = any(option[0].text.startswith(("[ ]", "[]", "[*]")) for option in item.options.values())
    says_so = any(SELECT_ALL.search(line.text) for line in item.stem if line.role != "question")
    found.ask(
        stem, options, key, name=str(item.number or ""), multiple=is_boxed or says_so, feedback=feedback
    )


def _salvage(item: Item, passage: str) -> Fields:
    stem = NUMBER.sub("", running_text(item.stem), count=1) if item.number else running_text(item.stem)
    return {
        "question": str(stem),
        "options": list(map(str, _options(item)[0])),
        "id": str(item.number or ""),
        "passage": str(passage),
    }


def _is_only_a_prompt(text: str, item: Item) -> bool:
    return bool(
        _ONLY_SELECT_ALL.fullmatch(text) or (not item.options and TRUE_OR_FALSE_PROMPT.fullmatch(text))
    )


def _passage(lines: Sequence[Line]) -> str:
    """The lines between two items, if they are more than titles and instructions."""
    paragraphs: list[list[Line]] = []
    for line in lines:
        if (
            line.wrapped
            and paragraphs
            and not _GIVEN_TEXT.match(line.text)
            and not _is_whole_instruction(paragraphs[-1])
        ):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line._replace(wrapped=False)])
    kept: list[Line] = []
    is_sure = False
    for first, *rest in paragraphs:
        text = running_text([first, *rest])
        if first.role != "passage" and (given := _GIVEN_TEXT.match(text)):
            text = cut(text, given.end())
            if given["description"] and not is_prose(text, 2):
                continue
            is_sure = True
        elif first.role != "passage" and (is_boilerplate(text.strip("#* ")) or REMARK.match(text)):
            kept = kept if is_sure else []  # what stood above it was the test's own title
            continue
        is_sure = is_sure or first.role == "passage" or (first.role != "heading" and is_prose(text))
        kept.append(first._replace(text=text))
    is_verse = sum(len(line.text) for line in kept if line.role != "heading") > 100 and len(kept) > 2
    return running_text(kept) if is_sure or is_verse else ""


def _is_whole_instruction(paragraph: Sequence[Line]) -> bool:
    """Whether it is a whole instruction, so that the line under it does not go on with it."""
    return (
        len(paragraph) < 3
        and paragraph[-1].text.endswith((".", ":", "_"))
        and is_boilerplate(paragraph[0].text)
    )
