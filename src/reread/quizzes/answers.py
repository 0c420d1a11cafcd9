"""Finding the answers that are worth asking for: reasons, actions, things, places and antecedents."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reread.quizzes.blanks import EDGE, VAGUE, rarity
from reread.quizzes.drafts import Part, Target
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
_CONSEQUENCE = re.compile(
    r"(?:So|Therefore|Thus|As a result|Th(?:at|is)(?: is| was|'s) why|Because of (?:this|that|such))\b"
)
_NEXT_CLAUSE = re.compile(
    r" (?:and|but) (?:then|so|I|we|he|she|it|they|the)\b| (?:which|although|while|when) "
)
_BETWEEN_CLAUSES = re.compile(
    r"(?:[,;:] | (?=because|when|so that|although))(?:(?:and|but|because|when|so that|so|although) )?"
)
_PRONOUN = re.compile(r"\b(?:[Ii]t|[Tt]hey|them)\b(?!['’])")
_DUMMY_IT = re.compile(
    r"[Ii]t (?:[\w'’]+ ){1,6}(?:to|that|when|where|who|if|how)\b|[Ii]t (?:seem|rain|turn|took|take|is|was)"
)
# A sentence is spelt with one letter for each token, so that a regular expression can match its grammar.
# Beside these, "o" is the word "of", "v" is a verb, and "x" is anything else.
_TAG_LETTERS = {
    **dict.fromkeys(["DT", "PRP$"], "d"),
    **dict.fromkeys(["JJ", "JJS", "JJR", "CD"], "j"),
    **dict.fromkeys(["NN", "NNS"], "n"),
    **dict.fromkeys(["NNP", "NNPS"], "N"),
    **dict.fromkeys(["IN", "TO"], "p"),
    "POS": "s",
    ".": ".",
}
_NOUN_PHRASE = re.compile(r"d?(?:[nN]+s)?j*[nN]+(?:od?j*[nN]+)?")
_STATEMENT = re.compile(r"d?(?:[nN]+s)?j*[nN]+(?:od?j*[nN]+)?x?v")
PREPOSITIONS = ("in", "at", "on", "under", "behind", "beside", "near", "inside", "outside", "into")
# By how often a question of each kind was usable as it stood.
_WORTH = {"why": 9.0, "cause": 9.0, "refers": 8.0, "what": 4.0, "where": 3.0, "happened": 2.5}


class NounPhrase(NamedTuple):
    text: str
    start: int
    before: Token
    after: Token
    is_plural: bool
    head: str


class _Span(NamedTuple):
    """A possible answer in a sentence."""

    kind: str
    start: int
    end: int
    worth: float = 1.0  # beside others of its kind


def find_answers(part: Part) -> Iterator[Target]:
    texts = [sentence.text for sentence in part.sentences]
    root_counts = Counter(root for text in texts for root in roots(text))
    for index, (sentence, following) in enumerate(pairwise([*texts, ""])):
        if not _is_plain_statement(sentence):
            continue
        # A sentence matters if the rest of the text keeps using its words.
        recurring = [root for root in roots(sentence) if root_counts[root] > 1]
        importance = 0.7 + 0.3 * min(1, len(recurring) / 4)
        for span in (*_clauses(sentence, following), *_pronouns(sentence), *_things_and_places(sentence)):
            worth = _WORTH[span.kind] * importance * span.worth
            target = Target(part, index, span.kind, worth, span.start, span.end)
            # A pronoun needs a sentence before it, and a clause that is short enough to quote.
            if span.kind == "refers" and (index == 0 or len(clause_of(target).split()) > 18):
                continue
            yield target


def noun_phrases(sentence: str) -> Iterator[NounPhrase]:
    padded = [EDGE, *tokens(sentence), EDGE]
    for match in _NOUN_PHRASE.finditer(_as_letters(padded, previous=EDGE)):
        phrase = padded[match.start() : match.end()]
        before = padded[match.start() - 1]
        after = padded[match.end()]
        before_of = match[0].partition("o")[0]
        head = phrase[len(before_of) - 1]
        ends_in_a_verb = phrase[-1].tag == "NNS" and after.tag in ("DT", "PRP$")
        if head.text.lower() not in VAGUE and len(head.text) > 2 and not ends_in_a_verb:
            text = sentence[phrase[0].start : phrase[-1].end]
            yield NounPhrase(text, phrase[0].start, before, after, head.tag.endswith("S"), head.text)


def statements(sentence: str) -> Iterator[str]:
    """The clauses that could follow "because": each has a subject, and then a verb."""
    if re.search('["“”?]', sentence):
        return
    for clause in _BETWEEN_CLAUSES.split(sentence.rstrip(".!")):
        tagged = tokens(clause)
        if not 4 <= len(tagged) <= 16:
            continue
        if tagged[0].tag == "PRP" or _STATEMENT.match(_as_letters(tagged, previous=tagged[-1])):
            yield clause


def clause_of(target: Target) -> str:
    """The clause that holds a target: enough of its sentence to find it by."""
    sentence = target.sentence
    breaks = list(_BETWEEN_CLAUSES.finditer(sentence))
    start = max((gap.end() for gap in breaks if gap.end() <= target.start), default=0)
    end = min((gap.start() for gap in breaks if gap.start() > target.end + 20), default=len(sentence))
    if end - start <= 20:
        start = 0
    return sentence[start:end].rstrip(".!")


def _as_letters(tagged: Sequence[Token], previous: Token) -> str:
    return "".join(_letter(token, before) for before, token in pairwise([previous, *tagged]))


def _letter(token: Token, before: Token) -> str:
    """The tagger looks words up, and cannot tell "the plants" from "he plants". The word before can."""
    if token.text == "of":
        return "o"
    if token.tag in ("VB", "VBP", "VBZ") and before.text.lower() in ("a", "the"):
        return "n"
    if token.tag.startswith("VB"):
        return "v"
    letter = _TAG_LETTERS.get(token.tag, "x")
    cannot_be_noun = token.text.lower() in STOP_WORDS or before.tag in ("PRP", "MD", "WDT", "WP")
    return "x" if letter in "nN" and cannot_be_noun else letter


def _is_plain_statement(sentence: str) -> bool:
    has_quotes_or_markup = re.search('["“”_|]', sentence)
    return 6 <= len(sentence.split()) <= 45 and sentence.endswith((".", "!")) and not has_quotes_or_markup


def _clauses(sentence: str, following: str) -> Iterator[_Span]:
    """The reasons that a sentence gives, or if it gives none, what happens in it."""
    reasons = [
        _Span("why", *match.span())
        for pattern in (_REASON, _CAUSE, _SO_THAT)
        for match in pattern.finditer(sentence)
    ]
    purposes = [_Span("why", *match.span(1), worth=0.7) for match in _PURPOSE.finditer(sentence)]
    for span in reasons or purposes:
        if next_clause := _NEXT_CLAUSE.search(sentence, span.start + 20, span.end):
            span = span._replace(end=next_clause.start())
        if 3 <= len(sentence[span.start : span.end].split()) <= 15:
            yield span
    clauses = list(statements(sentence))
    if reasons or not clauses:
        return
    start = sentence.index(clauses[0])
    end = start + len(clauses[0])
    if _CONSEQUENCE.match(following):
        yield _Span("cause", start, end)
    for token in tokens(clauses[0])[1:]:
        if token.tag in ("VBD", "VBZ", "VBP") and token.text not in STOP_WORDS:
            yield _Span("happened", start + token.start, end)
            break


def _pronouns(sentence: str) -> Iterator[_Span]:
    pronouns = list(_PRONOUN.finditer(sentence))
    if len({pronoun[0].lower() for pronoun in pronouns}) < len(pronouns):
        return  # a question could not say which of two it meant
    for pronoun in pronouns:
        if not _DUMMY_IT.match(sentence, pronoun.start()):
            yield _Span("refers", *pronoun.span())


def _things_and_places(sentence: str) -> Iterator[_Span]:
    for phrase in noun_phrases(sentence):
        start = phrase.start
        end = start + len(phrase.text)
        after = phrase.after
        is_whole = after.tag in (".", "IN", "TO", "RB") and after.text not in ("of", "that", "-")
        is_in_a_list = re.match(r",? (?:and|or) \w+[.,]|, \w+(?: \w+)?,? (?:and|or) ", sentence[end:])
        is_repeated = roots(phrase.head) & roots(sentence[:start] + sentence[end:])
        if not is_whole or is_in_a_list or is_repeated:
            continue
        worth = min(1.2, 0.5 + rarity(phrase.head) / 10)
        if phrase.before.text in PREPOSITIONS and not any(map(str.isdigit, phrase.text)):
            yield _Span("where", phrase.before.start, end, worth)
        elif phrase.before.tag.startswith("VB") or phrase.before.text in ("with", "for", "from", "by", "as"):
            yield _Span("what", start, end, worth)
