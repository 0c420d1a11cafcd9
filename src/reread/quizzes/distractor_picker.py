"""Distractors for a written question: what a reader would answer who had the wrong part of the text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from reread.core.question import Question
from reread.engines.base import GenerationRequest, TextGenerator
from reread.quizzes import wording
from reread.quizzes.answers import PREPOSITIONS, find_answers, noun_phrases, statements
from reread.quizzes.distractors import is_also_right
from reread.quizzes.drafts import DISTRACTOR_COUNT, Target
from reread.reader.reader import Reader
from reread.text.lexicon import is_word
from reread.text.words import roots

# Flan-T5 was tuned to write an exam's question with its options, so it goes on from the first in like form.
_EXAM = "Write a multi-choice question for the following article: Article: {}"
_FIRST_OPTION = "Question: {} Options: A {}. B"
_NEXT_OPTION = re.compile(r"(?<!\w)[B-D] (.+?)(?=\.| ?[C-D] |Answer)")
_SENTENCES_SHOWN = 4  # in each request. None of them holds the key
_MAX_CANDIDATES = 8
_PLAUSIBLE = 0.15  # the probability, with no passage, that a phrase needs if it was only lifted from the text
_REASON_OPENING = re.compile(r"(?i)because of|because|so that|to\b")
_PLACE = re.compile(rf"(?i)(?:{'|'.join(PREPOSITIONS)}) ")
_DETERMINER = re.compile(r"(?i)(?:an?|the|his|her|its|their) ")
_BROKEN_OFF = re.compile(r"[().?:_]|\b(?:the|a|of|and|to|in)$|^a [A-Z]")


class DistractorPicker:
    """Has the model write candidates, adds phrases from the text, and lets the reader pick among them."""

    def __init__(self, reader: Reader, generator: TextGenerator) -> None:
        self.reader = reader
        self.generator = generator

    def find(self, asked: Mapping[Target, tuple[str, str]]) -> dict[Target, list[str]]:
        """The distractors for each target, given its question and its key."""
        requests = {
            target: list(_requests(target, question, key)) for target, (question, key) in asked.items()
        }
        replies = iter(self.generator.write([request for group in requests.values() for request in group]))
        distractors = {}
        for target, (question, key) in asked.items():
            written = [
                text for reply in islice(replies, len(requests[target])) for text in _options_in(reply)
            ]
            candidates = _usable([*written, *_from_the_text(target, question, key)], target, question, key)
            trusted = {wording.option(text, target.part.text) for text in written}
            if target.kind == "refers":  # any noun phrase nearby could be what a pronoun means
                trusted.update(candidates)
            context = target.part.context(target.sentence_index)
            distractors[target] = self._most_tempting(
                context, question, key, candidates[:_MAX_CANDIDATES], trusted
            )
        return distractors

    def _most_tempting(
        self, context: str, question: str, key: str, candidates: Sequence[str], trusted: set[str]
    ) -> list[str]:
        """The wrong candidates that most tempt a reader with no passage. `trusted` ones need not tempt it."""
        if len(candidates) < DISTRACTOR_COUNT:
            return []
        (row,) = self.reader.probabilities([Question(question=question, options=candidates)])
        chances = dict(zip(candidates, row, strict=True))

        def appeal(text: str) -> float:
            # One that is far from the key's length would stand out.
            length_ratio = min(len(text), len(key)) / max(len(text), len(key))
            return chances[text] * length_ratio**2

        ranked = sorted(candidates, key=appeal, reverse=True)
        plausible = [text for text in ranked if chances[text] >= _PLAUSIBLE or text in trusted]
        wrong = (text for text in plausible if not is_also_right(self.reader, context, question, text, 0.5))
        return list(islice(wrong, DISTRACTOR_COUNT))


def _requests(target: Target, question: str, key: str) -> Iterator[GenerationRequest]:
    """Requests that make the model answer the question without the sentence that has the key."""
    if target.kind == "refers":
        return
    option_tokens = 6 + 2 * len(key.split())
    related = _related(target, question, key)
    banned = wording.content_words(key)
    start = _FIRST_OPTION.format(question, key[0].upper() + key[1:])
    for first in (0, _SENTENCES_SHOWN):
        article = " ".join(related[first : first + _SENTENCES_SHOWN])
        max_tokens = 3 * option_tokens + len(start) // 3
        yield GenerationRequest(_EXAM.format(article), start, max_tokens, banned, stop_word="Answer")
    opening = _REASON_OPENING.match(key)
    if opening and question.startswith("Why"):
        yield GenerationRequest(question, opening[0].lower(), option_tokens, banned)
        if related:
            prompt = f"{related[0]} Question: {question} Answer:"
            yield GenerationRequest(prompt, opening[0].lower(), option_tokens, banned)


def _options_in(reply: str) -> list[str]:
    _, heading, options = reply.partition("Options: A ")
    if not heading:
        return [reply.strip(" .")]
    return [option.strip() for option in _NEXT_OPTION.findall(options)]


def _related(target: Target, question: str, key: str) -> list[str]:
    """The other sentences that do not hold the key: first those that are near, or like the question."""
    scored = []
    for index, sentence in enumerate(target.part.sentences):
        holds_key = 2 * len(roots(key) & roots(sentence.text)) > len(roots(key))
        if index != target.sentence_index and not holds_key:
            shared_words = len(roots(sentence.text) & roots(question))
            scored.append((shared_words - abs(index - target.sentence_index) / 4, sentence.text))
    return [text for _, text in sorted(scored, reverse=True)]


def _from_the_text(target: Target, question: str, key: str) -> list[str]:
    """The nearest phrases of the key's kind."""
    part = target.part
    if target.kind == "refers":
        # An antecedent is most often a sentence or two back.
        nearest = sorted(
            range(len(part.sentences)), key=lambda index: abs(index - target.sentence_index + 1.4)
        )
        phrases = [phrase for index in nearest[:12] for phrase in noun_phrases(part.sentences[index].text)]
        is_plural = target.words.lower() != "it"
        agreeing = [phrase for phrase in phrases if phrase.is_plural == is_plural]
        return [phrase.text for phrase in agreeing if phrase.head.islower() and phrase.before.text != "of"]
    if question.startswith("Why"):  # these are true, but are not the reason
        clauses = [clause for text in _related(target, question, key) for clause in statements(text)]
        return [wording.as_reason(clause, part.text) for clause in clauses]
    if target.kind not in ("what", "where", "happened"):
        return []
    same_kind = [other for other in find_answers(part) if other.kind == target.kind]
    return [other.words for other in sorted(same_kind, key=lambda other: abs(other.offset - target.offset))]


def _usable(candidates: Sequence[str], target: Target, question: str, key: str) -> list[str]:
    """The candidates that say something new, in the key's form, and not what the key's sentence says."""
    kept: list[str] = []
    meanings = [roots(key) - roots(question)]  # the words that each option adds to the question
    for candidate in candidates:
        text = wording.option(candidate, target.part.text)
        if not _DETERMINER.match(key):
            text = re.sub("^an? ", "", text)
        meaning = roots(text) - roots(question)
        if not (meaning and _is_well_formed(text, target.part.text) and _resembles(text, key)):
            continue
        is_stated = target.kind != "refers" and meaning <= roots(target.sentence)
        is_repeated = any(3 * len(meaning & other) > 2 * min(len(meaning), len(other)) for other in meanings)
        if not (is_stated or is_repeated):
            kept.append(text)
            meanings.append(meaning)
    return kept


def _is_well_formed(text: str, passage: str) -> bool:
    words = text.lower().split()
    repeats_itself = len(set(words)) < len(words) - 1
    has_only_real_words = all(is_word(word) or word in passage for word in re.findall(r"[^\W\d]{3,}", text))
    return has_only_real_words and not repeats_itself and not _BROKEN_OFF.search(text)


def _resembles(text: str, key: str) -> bool:
    """Whether it is about as long as the key, and is a place or a number if the key is."""
    if _PLACE.match(key) and not _PLACE.match(text):
        return False
    has_like_length = len(text) / len(key) >= 0.4 and len(text) <= 1.6 * len(key) + 12
    return has_like_length and bool(re.search(r"\d", text)) == bool(re.search(r"\d", key))
