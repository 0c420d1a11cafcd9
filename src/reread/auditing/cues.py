"""Flaws that a rule can find: what repeats, and what tells a student the key without the passage."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from reread.core.question import Question
from reread.text.words import comparable, keywords

# Chosen on dev data with benchmarks/audit.py.
LONGER = 2  # times the longest other option,
LONGER_BY = 20  # and by this many characters
RESTATED = 0.5  # the share of a question's own words that a stem must repeat, beside its key

COMPARED = 200  # of the stems that name a key, the nearest. To compare all would take quadratic time


def same_options(question: Question) -> tuple[int, int] | None:
    texts = list(map(comparable, question.options))
    return next(((a, b) for a, b in combinations(range(len(texts)), 2) if texts[a] == texts[b] != ""), None)


def has_long_key(question: Question) -> bool:
    if question.multiple or not question.correct:
        return False
    lengths = [len(option.strip()) for option in question.options]
    key = lengths.pop(question.correct[0])
    return key >= max(LONGER * max(lengths), LONGER_BY + max(lengths))


def repeats(questions: Sequence[Question]) -> Iterator[int | None]:
    """For each, an earlier one with the same words and passage, and the same options or right answer."""
    passages = _passage_numbers(questions)
    first: dict[object, int] = {}
    for index, question in enumerate(questions):
        asked = passages[index], comparable(question.question)
        names = [(asked, "options", frozenset(map(comparable, question.options)))]
        if key := key_texts(question):
            names.append((asked, "key", key))
        yield next((first[name] for name in names if name in first), None)
        for name in names:
            first.setdefault(name, index)


def key_texts(question: Question) -> frozenset[str]:
    return frozenset(comparable(question.options[index]) for index in question.correct or ())


def givers(questions: Sequence[Question]) -> Iterator[int | None]:
    """For each, another question on its passage whose stem states its key."""
    passages = _passage_numbers(questions)
    stems = [keywords(question.question) for question in questions]
    holders: dict[tuple[int, str], list[int]] = defaultdict(list)
    for index, stem in enumerate(stems):
        for word in stem:
            holders[passages[index], word].append(index)
    for index, (question, asked) in enumerate(zip(questions, stems, strict=True)):
        options = [keywords(option) - asked for option in question.options]
        key = options.pop(question.correct[0]) if question.correct and not question.multiple else frozenset()
        if not (key and asked):
            yield None
            continue
        rarest = min((holders[passages[index], word] for word in sorted(key)), key=len)
        start = max(0, min(bisect(rarest, index) - COMPARED // 2, len(rarest) - COMPARED))
        naming = (other for other in rarest[start : start + COMPARED] if key <= stems[other])
        yield next((other for other in naming if _states(stems[other], asked, key, options)), None)


def _passage_numbers(questions: Sequence[Question]) -> list[int]:
    """The same number for the same passage. Each is read once, however many questions it has."""
    numbers: dict[int, int] = {}
    by_text = {
        passage: numbers.setdefault(hash(comparable(passage)), len(numbers))
        for passage in dict.fromkeys(question.passage for question in questions)
    }
    return [by_text[question.passage] for question in questions]


def _states(
    stem: frozenset[str], asked: frozenset[str], key: frozenset[str], distractors: Sequence[frozenset[str]]
) -> bool:
    """A stem that only names the key, or names a distractor just as well, gives nothing away."""
    names_another = any(words and words <= stem and not words < key for words in distractors)
    return len(stem & asked) >= RESTATED * len(asked) and not names_another
