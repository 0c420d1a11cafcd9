"""The writer that has a chat model draft a question, on one sentence and those that lead up to it."""

import re
from collections.abc import Iterator, Sequence

from reread.engines.base import GenerationRequest, TextGenerator
from reread.quizzes import flaws, main_idea, prompts, vocabulary
from reread.quizzes.drafts import Draft, Target
from reread.quizzes.kinds import KINDS
from reread.quizzes.source import Source, word_count
from reread.text.words import looks_english, roots

_MIN_SENTENCE_WORDS = 8
_FULL_SENTENCE_WORDS = 20
_INVOLVED_SENTENCE_WORDS = 35
_UNSUITED = 0.4  # what is left of a kind's worth, on a sentence that does not lend itself to it
# A pronoun that comes before any name. A small model often mistakes whom it stands for.
_REFERS_BACK = re.compile(
    r"\W*(?:(?:He|His|She|Her|It|They|Their|This|These|That|Such|I|We)\b|\w[^A-Z]*\b(?:s?he|him|her)\b)"
)
_NAME = re.compile(r"(?<= )[A-Z][A-Za-z]+\b")
# A textbook's exercises and cross-references, and a web page's links, are not what it says.
_IS_NO_STATEMENT = re.compile(
    r"""^[^"“]*\b(?:[Yy]our?|Let us|we shall|Click|Visit|Explore|https?|www)\b|[?？؟:]$|^[a-z(\[{*]|_{3}"""
    r"|^(?:Fig(?:ure)?|Table|Look|See|Read|Write|Find|Try|Observe|Describe|Explain|Discuss|Name|Note)\b"
    r"|^(?:Take|Collect|Count|Compare|Draw|Make|List|Fill|Imagine|Think|Ask|Choose|Get|Place|Put|Keep)\b"
)


class ChatWriter:
    requirement = (
        f"A question needs a statement of {_MIN_SENTENCE_WORDS} words or more, in running text. "
        "Vocabulary also needs an uncommon word, "
        f"and a main idea a paragraph of up to {main_idea.MAX_WORDS} words."
    )
    spare_share = 0.8

    def __init__(self, generator: TextGenerator, source: Source, kinds: Sequence[str]) -> None:
        self.generator = generator
        self.source = source
        self.kinds = kinds
        self._is_english = looks_english(source.text)

    def targets(self, part: range) -> list[Target]:
        return [target for index in part for target in self._targets_in(index)]

    def draft(self, targets: Sequence[Target]) -> list[Draft | str]:
        replies = self.generator.write([self._request(target) for target in targets])
        return [self._read(target, reply) for target, reply in zip(targets, replies, strict=True)]

    def _targets_in(self, index: int) -> Iterator[Target]:
        sentence = self.source.sentences[index].text
        if word_count(sentence) < _MIN_SENTENCE_WORDS or _IS_NO_STATEMENT.search(sentence):
            return
        importance = self._importance(index)
        for name in self.kinds:
            kind = KINDS[name]
            target = Target(index, name, kind.worth * importance, kind.is_inferred)
            if name == "vocabulary" and self._is_english:
                word = vocabulary.hard_word(sentence)
                # A word that recurs is a term of the subject.
                if word and not any(map(self.source.recurs, roots(word.text))):
                    yield target._replace(word_start=word.start)
            elif name == "main-idea" and not main_idea.can_be_asked_at(self.source, index):
                continue
            elif self._is_suited(target):
                yield target
            else:
                yield target._replace(worth=_UNSUITED * target.worth)

    def _importance(self, index: int) -> float:
        """A good sentence to ask about is on the subject, makes one point, and names what it speaks of."""
        sentence = self.source.sentences[index].text
        on_the_subject = min(1, 0.6 + self.source.centrality(index))
        words = word_count(sentence)
        has_one_point = min(1, words / _FULL_SENTENCE_WORDS, _INVOLVED_SENTENCE_WORDS / words) ** 0.5
        importance = on_the_subject * has_one_point
        if _REFERS_BACK.match(sentence):
            importance *= 0.6
        if any(_IS_NO_STATEMENT.search(other.text) for other in self.source.sentences[index - 1 : index + 2]):
            importance *= 0.6  # it may be part of an exercise
        return importance

    def _is_suited(self, target: Target) -> bool:
        if target.kind == "main-idea":
            return main_idea.is_worth_asking_at(self.source, target.sentence)
        sentence = self.source.sentences[target.sentence].text
        return not self._is_english or bool(KINDS[target.kind].suits.search(sentence))

    def _subject(self, target: Target) -> str:
        """What the question is on: a sentence, or the paragraph that it begins."""
        if target.kind == "main-idea":
            return self.source.joined(self.source.paragraph(target.sentence))
        return self.source.sentences[target.sentence].text

    def _request(self, target: Target) -> GenerationRequest:
        subject = self._subject(target)
        start = KINDS[target.kind].opening
        if not self._is_english:
            start = start.split()[0]
        elif target.kind == "vocabulary":
            start = f"{start} {vocabulary.stem(subject, target.word_start)}\nRight:"
        elif target.kind == "main-idea":
            start = f"{start} {main_idea.stem(subject)}\nRight: The"
        return prompts.for_draft(target.kind, self.source.lead_up(target.sentence), subject, start)

    def _invents_a_name(self, stem: str) -> bool:
        """A model that knows a famous story brings in people whom this part of it does not name."""
        return not all(self.source.has(root) for name in _NAME.findall(stem) for root in roots(name))

    def _read(self, target: Target, written: str) -> Draft | str:
        reply = prompts.read_reply(written)
        if not (reply.question and reply.key):
            return "malformed"
        lead_up = self.source.lead_up(target.sentence)
        subject = self._subject(target)
        excerpt = subject if target.kind == "main-idea" else f"{lead_up} {subject}".lstrip()
        draft = Draft(reply.question, reply.key, excerpt, lead_up=lead_up, kind=target.kind)
        if target.kind == "vocabulary":
            draft.key = vocabulary.first_meaning(draft.key)
            draft.lead_up = ""  # its stem quotes all that is needed
        elif target.kind == "main-idea":
            draft.key = main_idea.without_afterthought(draft.key)
        if self._is_english and self._invents_a_name(draft.question):
            return "unsupported"
        return "unclear" if flaws.is_unclear(draft) else draft
