"""The answers that are worth asking for: reasons, deeds, things, places, and what a pronoun means."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reread.quizzes.blanks import VAGUE
from reread.quizzes.drafts import Part, Target
from reread.text.lexicon import uses_in_a_million
from reread.text.tags import Token, tokens
from reread.text.words import STOP_WORDS, roots

_CLAUSE = r"(?:[^,;:.!?\"“”()—–]|(?<=\d)[,.](?=\d)|(?<=Mr)\.|(?<=Mrs)\.)+"
_REASON = re.compile(
    rf"\b(?:(?:[Bb]ecause|(?<=, )since|[Ss]o that|(?<=[Ii]n order )to|(?<=so as )to|[Dd]ue to) {_CLAUSE}"
    rf"|^To (?!(?:me|us|my|his|her|the|this|some|be|tell)\b){_CLAUSE}(?=,))"
)
_CAUSE = re.compile(
    rf"^(?!(?:If|When|But|And|As|Because)\b){_CLAUSE}"
    r"(?=,? (?:and )?so (?:the|he|she|they|it|we|I|[A-Z]\w+)\b|, which is why)"
)
_PURPOSE = re.compile(
    rf"(?<=\w) (to (?:make sure|keep|avoid|protect|prevent"
    rf"|help|save|stop|find|get|show|reduce|escape|earn|raise) {_CLAUSE})"
)
_SO_THAT = re.compile(r"^(?!(?:If|When|But|And)\b)[^,;]+ so \w+(?= that )")
_FOLLOWS = re.compile(
    r"(?:So|Therefore|Thus|As a result|Th(?:at|is)(?: is| was|'s) why|Because of (?:this|that|such))\b"
)
_RUNS_ON = re.compile(r" (?:and|but) (?:then|so|I|we|he|she|it|they|the)\b| (?:which|although|while|when) ")
_BETWEEN_CLAUSES = re.compile(
    r"(?:[,;:] | (?=because|when|so that|although))(?:(?:and|but|because|when|so that|so|although) )?"
)
_PRONOUN = re.compile(r"\b(?:[Ii]t|[Tt]hey|them)\b(?!['’])")
_EMPTY_IT = re.compile(
    r"[Ii]t (?:[\w'’]+ ){1,6}(?:to|that|when|where|who|if|how)\b|[Ii]t (?:seem|rain|turn|took|take|is|was)"
)
_CODES = {
    "DT": "d",
    "PRP$": "d",
    "JJ": "j",
    "JJS": "j",
    "JJR": "j",
    "CD": "j",
    "NN": "n",
    "NNS": "n",
    "POS": "s",
}
_CODES |= {"NNP": "N", "NNPS": "N", "IN": "p", "TO": "p", ".": "."}
_NOUN_PHRASE = re.compile(r"d?(?:[nN]+s)?j*[nN]+(?:od?j*[nN]+)?")
_STATEMENT = re.compile(r"d?(?:[nN]+s)?j*[nN]+(?:od?j*[nN]+)?x?v")
PREPOSITIONS = ("in", "at", "on", "under", "behind", "beside", "near", "inside", "outside", "into")
# By how often a question of each kind was usable as it stood.
_WORTH = {"why": 9.0, "cause": 9.0, "refers": 8.0, "what": 4.0, "where": 3.0, "happened": 2.5}


class Phrase(NamedTuple):
    text: str
    start: int
    before: Token
    after: Token
    is_plural: bool
    head: str


def noun_phrases(sentence: str) -> Iterator[Phrase]:
    edge = Token("", ".", 0, 0)
    own = [edge, *tokens(sentence), edge]
    codes = "".join(map(_code, own, [edge, *own]))
    for found in _NOUN_PHRASE.finditer(codes):
        first, last = own[found.start()], own[found.end() - 1]
        head = own[found.start() + len(found[0].partition("o")[0]) - 1]
        ends_in_a_verb = own[found.end()].tag in ("DT", "PRP$") and last.tag == "NNS"
        if head.text.lower() not in VAGUE and len(head.text) > 2 and not ends_in_a_verb:
            around = own[found.start() - 1], own[found.end()]
            yield Phrase(
                sentence[first.start : last.end], first.start, *around, head.tag.endswith("S"), head.text
            )


def _code(token: Token, before: Token) -> str:
    """The tagger looks words up, and cannot tell "the plants" from "he plants". What comes before can."""
    code = "o" if token.text == "of" else _CODES.get(token.tag, "v" if token.tag.startswith("VB") else "x")
    if code in "nN" and (token.text.lower() in STOP_WORDS or before.tag in ("PRP", "MD", "WDT", "WP")):
        return "x"
    return "n" if token.tag in ("VB", "VBP", "VBZ") and before.text.lower() in ("a", "the") else code


def find_answers(part: Part) -> Iterator[Target]:
    uses = Counter(root for sentence in part.sentences for root in roots(sentence.text))
    for number, sentence in enumerate(own.text for own in part.sentences):
        if (
            not 6 <= len(sentence.split()) <= 45
            or not sentence.endswith((".", "!"))
            or re.search('["“”_|]', sentence)
        ):
            continue
        # A sentence matters if the rest of the text keeps using its words.
        weight = 0.7 + 0.3 * min(1, sum(uses[root] > 1 for root in roots(sentence)) / 4)
        for kind, start, end, worth in _in_sentence(
            sentence, "".join(own.text for own in part.sentences[number + 1 :][:1])
        ):
            if kind != "refers" or (
                number and len(clause_of(Target(part, number, kind, 0, start, end)).split()) <= 18
            ):
                yield Target(part, number, kind, _WORTH[kind] * weight * worth, start, end)


def statements(sentence: str) -> Iterator[str]:
    """The clauses that could follow "because": each has a subject of its own, and then a verb."""
    for clause in _BETWEEN_CLAUSES.split(sentence.rstrip(".!")) if not re.search('["“”?]', sentence) else ():
        own = tokens(clause)
        if 4 <= len(own) <= 16 and _STATEMENT.match(
            "".join(map(_code, own, [own[-1], *own])) if own[0].tag != "PRP" else "nv"
        ):
            yield clause


def clause_of(target: Target) -> str:
    """Enough of its sentence to find it by."""
    edges = [own.span() for own in _BETWEEN_CLAUSES.finditer(target.source)]
    start = max((end for _, end in edges if end <= target.start), default=0)
    end = min((start for start, _ in edges if start > target.end + 20), default=len(target.source))
    return target.source[start if end - start > 20 else 0 : end].rstrip(".!")


def _in_sentence(sentence: str, following: str) -> Iterator[tuple[str, int, int, float]]:
    reasons = [
        (own.span(), 1.0) for pattern in (_REASON, _CAUSE, _SO_THAT) for own in pattern.finditer(sentence)
    ]
    for (start, end), worth in reasons or [(own.span(1), 0.7) for own in _PURPOSE.finditer(sentence)]:
        end = more.start() if (more := _RUNS_ON.search(sentence, start + 20, end)) else end
        if 3 <= len(sentence[start:end].split()) <= 15:
            yield "why", start, end, worth
    for clause in [] if reasons else list(statements(sentence))[:1]:
        start = sentence.index(clause)
        if _FOLLOWS.match(following):
            yield "cause", start, start + len(clause), 1.0
        verbs = (
            own
            for own in tokens(clause)[1:]
            if own.tag in ("VBD", "VBZ", "VBP") and own.text not in STOP_WORDS
        )
        yield from (("happened", start + own.start, start + len(clause), 1.0) for own in islice(verbs, 1))
    pronouns = list(_PRONOUN.finditer(sentence))
    if len({own[0].lower() for own in pronouns}) == len(pronouns):
        yield from (
            ("refers", *own.span(), 1.0) for own in pronouns if not _EMPTY_IT.match(sentence, own.start())
        )
    for phrase in noun_phrases(sentence):
        start, end = phrase.start, phrase.start + len(phrase.text)
        is_whole = phrase.after.tag in (".", "IN", "TO", "RB") and phrase.after.text not in (
            "of",
            "that",
            "-",
        )
        is_listed = re.match(r",? (?:and|or) \w+[.,]|, \w+(?: \w+)?,? (?:and|or) ", sentence[end:])
        if not is_whole or is_listed or roots(phrase.head) & roots(sentence[:start] + sentence[end:]):
            continue
        worth = min(1.2, 0.5 + math.log(3000 / (10 + uses_in_a_million(phrase.head))) / 10)
        if phrase.before.text in PREPOSITIONS and not any(map(str.isdigit, phrase.text)):
            yield "where", phrase.before.start, end, worth
        elif phrase.before.tag.startswith("VB") or phrase.before.text in ("with", "for", "from", "by", "as"):
            yield "what", start, end, worth
