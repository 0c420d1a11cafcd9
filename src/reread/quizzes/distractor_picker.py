"""Wrong options for a written question: what a reader would answer who had the wrong part of the text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from reread.core.question import Question
from reread.engines.base import GenerationRequest, TextGenerator
from reread.quizzes import wording
from reread.quizzes.answers import PREPOSITIONS, find_answers, noun_phrases, statements
from reread.quizzes.distractors import WANTED, is_also_right
from reread.quizzes.drafts import Target
from reread.reader.reader import Reader
from reread.text.lexicon import is_word
from reread.text.words import roots

# Flan-T5 was tuned to write an exam's question with its options, so it goes on from the first in like form.
_EXAM, _FIRST_OPTION = (
    "Write a multi-choice question for the following article: Article: {}",
    "Question: {} Options: A {}. B",
)
_NEXT_OPTION = re.compile(r"(?<!\w)[B-D] (.+?)(?=\.| ?[C-D] |Answer)")
_NEARBY = 4  # sentences that it is shown, which do not hold the key
_RANKED = 8  # rivals among which the reader chooses
_PLAUSIBLE = 0.15  # with no text. Below this, a phrase that was only lifted from the text is of another kind
_FORM = re.compile(r"(?i)because of|because|so that|to\b")
_PLACE = re.compile(rf"(?i)(?:{'|'.join(PREPOSITIONS)}) ")
_BROKEN_OFF = re.compile(r"[().?:_]|\b(?:the|a|of|and|to|in)$|^a [A-Z]")


class DistractorPicker:
    def __init__(self, reader: Reader, generator: TextGenerator) -> None:
        self.reader, self.generator = reader, generator

    def find(self, asked: Mapping[Target, tuple[str, str]]) -> dict[Target, list[str]]:
        """For each question and its key."""
        requests = {target: list(self._requests(target, *own)) for target, own in asked.items()}
        written = iter(self.generator.write([request for own in requests.values() for request in own]))
        found = {}
        for target, (question, key) in asked.items():
            offered = [text for _ in requests[target] for text in _options_in(next(written))]
            usable = _distinct([*offered, *_from_the_text(target, question, key)], target, question, key)
            trusted = {wording.option(text, target.part.text) for text in offered}
            trusted |= {*usable} if target.kind == "refers" else set()
            found[target] = self._most_tempting(
                target.part.context(target.sentence), question, key, usable[:_RANKED], trusted
            )
        return found

    def _requests(self, target: Target, question: str, key: str) -> Iterator[GenerationRequest]:
        if target.kind == "refers":
            return
        most, related = 6 + 2 * len(key.split()), _related(target, question, key)
        start = _FIRST_OPTION.format(question, key[0].upper() + key[1:])
        avoided = wording.own_words(key)
        for shown in (related[:_NEARBY], related[_NEARBY : 2 * _NEARBY]):
            yield GenerationRequest(
                _EXAM.format(" ".join(shown)), start, 3 * most + len(start) // 3, avoided, "Answer"
            )
        if form := _FORM.match(key) if question.startswith("Why") else None:
            yield GenerationRequest(question, form[0].lower(), most, avoided)
            for text in related[:1]:
                yield GenerationRequest(
                    f"{text} Question: {question} Answer:", form[0].lower(), most, avoided
                )

    def _most_tempting(
        self, source: str, question: str, key: str, rivals: Sequence[str], trusted: set[str]
    ) -> list[str]:
        """To a reader that has not seen the text. One that is far from the key's length would stand out."""
        if len(rivals) < WANTED:
            return []
        (chances,) = self.reader.probabilities([Question(question=question, options=rivals)])
        likeness = [min(len(own), len(key)) / max(len(own), len(key)) for own in rivals]
        ranked = sorted(zip(rivals, chances, likeness, strict=True), key=lambda own: -own[1] * own[2] ** 2)
        fitting = (text for text, chance, _ in ranked if chance >= _PLAUSIBLE or text in trusted)
        return list(
            islice(
                (text for text in fitting if not is_also_right(self.reader, source, question, text, 0.5)),
                WANTED,
            )
        )


def _options_in(written: str) -> list[str]:
    _, is_listed, options = written.partition("Options: A ")
    return [own.strip() for own in _NEXT_OPTION.findall(options)] if is_listed else [written.strip(" .")]


def _related(target: Target, question: str, key: str) -> list[str]:
    """The other sentences that do not hold the key: first those that are near, or like the question."""
    others = [
        (len(roots(own.text) & roots(question)) - abs(number - target.sentence) / 4, own.text)
        for number, own in enumerate(target.part.sentences)
        if number != target.sentence and 2 * len(roots(key) & roots(own.text)) <= len(roots(key))
    ]
    return [text for _, text in sorted(others, reverse=True)]


def _from_the_text(target: Target, question: str, key: str) -> list[str]:
    """The nearest phrases of its kind."""
    part = target.part
    if target.kind == "refers":
        nearest = sorted(range(len(part.sentences)), key=lambda number: abs(number - target.sentence + 1.4))
        phrases = (own for number in nearest[:12] for own in noun_phrases(part.sentences[number].text))
        fitting = (own for own in phrases if own.is_plural == (target.words.lower() != "it"))
        return [own.text for own in fitting if own.head.islower() and own.before.text != "of"]
    if question.startswith("Why"):  # true, but not the reason
        return [
            wording.as_reason(own, part.text)
            for text in _related(target, question, key)
            for own in statements(text)
        ]
    same = (own for own in find_answers(part) if own.kind == target.kind in ("what", "where", "happened"))
    return [own.words for own in sorted(same, key=lambda own: abs(own.place - target.place))]


def _distinct(offered: Sequence[str], target: Target, question: str, key: str) -> list[str]:
    """Those that say something new, in the key's form, and not what the key's own sentence says."""
    kept: list[str] = []
    taken = [roots(key) - roots(question)]
    for written in filter(None, offered):
        text = wording.option(written, target.part.text)
        text = text if re.match(r"(?i)(?:an?|the|his|her|its|their) ", key) else re.sub("^an? ", "", text)
        if _PLACE.match(key) and not _PLACE.match(text):
            continue
        own, words = roots(text) - roots(question), text.lower().split()
        is_said = target.kind != "refers" and own <= roots(target.source)
        repeats = any(3 * len(own & other) > 2 * min(len(own), len(other)) for other in taken)
        is_sound = len(set(words)) >= len(words) - 1 and not _BROKEN_OFF.search(text)
        is_sound &= all(
            is_word(word) or word in target.part.text for word in re.findall(r"[^\W\d]{3,}", text)
        )
        is_alike = (
            len(text) / len(key) >= 0.4
            and len(text) <= 1.6 * len(key) + 12
            and bool(re.search(r"\d", text)) == bool(re.search(r"\d", key))
        )
        if own and is_sound and is_alike and not (is_said or repeats):
            kept.append(text)
            taken.append(own)
    return kept
