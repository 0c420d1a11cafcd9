"""What is worth blanking in a text: names, numbers and nouns, in sentences that can stand alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from reread.core.question import BLANK
from reread.text.lexicon import uses_in_a_million
from reread.text.sentences import split_sentences
from reread.text.tags import Token, tokens
from reread.text.words import STOP_WORDS, includes

# Forms whose wrong options are the key's neighbours in a series, and need not be in the text.
SERIES = {
    "number word": "two three four five six seven eight nine ten eleven twelve".split(),
    "month": "January February March April May June July August September October November December".split(),
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
}
NUMBERS = ("year", "number")

VAGUE = frozenset(
    """
    thing things something anything nothing everything someone anyone everyone somebody nobody everybody
    way ways time times lot lots kind kinds sort sorts type types part parts bit number numbers amount piece
    place places people person others example fact course case result end rest side front top middle matter
    moment minute while day days today tomorrow yesterday addition order use couple deal half chapter
    report reports study studies tops sight sights
    """.split()
)
_NEEDS_THE_LAST = re.compile(r"(This|That|These|Those|But|And|So|Or|However|Also|Besides|Instead|Such)\b")
_LEANS_ON_THE_LAST = re.compile(r"(He|She|It|They|His|Her|Its|Their|Then|There|I|We|You)\b")
_RARE = 10  # uses in a million words
_ARTICLES = ("DT", "PRP$", "POS")
_TITLES = frozenset("Mr. Mrs. Ms. Dr. Miss Sir Aunt Uncle Captain King Queen Lord Lady".split())


@dataclass(frozen=True)
class Blank:
    """A phrase of a sentence. Phrases of one `form` can take each other's place and stay grammatical."""

    sentence: str
    place: int  # of the sentence in the text
    start: int
    end: int
    form: str
    worth: float  # as a question; 0 if it is fit only to be a wrong option

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def stem(self) -> str:
        """The sentence with its blank. "A" or "an" before it would rule some options out."""
        before = re.sub(r"\b([Aa])n? $", r"\1(n) ", self.sentence[: self.start])
        return before + BLANK + self.sentence[self.end :]


def find_blanks(text: str) -> list[Blank]:
    sentences = [(" ".join(sentence.text.split()), sentence.start) for sentence in split_sentences(text)]
    tagged = [tokens(sentence) for sentence, _ in sentences]
    uses = Counter(token.text for own in tagged for token in own)
    uses.update(f"{first.text} {second.text}" for own in tagged for first, second in pairwise(own))
    names = {token.text for own in tagged for before, token in pairwise(own) if before.tag != "."}
    blanks = []
    for (sentence, place), own in zip(sentences, tagged, strict=True):
        fitness = _fitness(sentence)
        for phrase, form in _phrases(own, uses, names) if sentence[-1] in '.!?"”' else ():
            start, end = phrase[0].start, phrase[-1].end
            is_given_away = includes(
                sentence[:start] + sentence[end:], phrase[0 if "name" in form else -1].text
            )
            is_aside = sentence.count("(", 0, start) > sentence.count(")", 0, start)
            worth = 0.0 if is_given_away or is_aside else fitness * _importance(phrase, form, uses)
            blanks.append(Blank(sentence, place, start, end, form, worth))
    return _consistent(blanks)


def _consistent(blanks: Sequence[Blank]) -> list[Blank]:
    """A name has the form that it mostly has, and is not offered in part where it is mostly given whole."""
    names = [blank for blank in blanks if "name" in blank.form]
    uses = Counter(blank.text for blank in names)
    forms = dict(pair for pair, _ in reversed(Counter((b.text, b.form) for b in names).most_common()))
    parts = {word for name in uses for word in name.split() if 0 < uses[word] < uses[name]}
    return [b for b in blanks if "name" not in b.form or (b.form == forms[b.text] and b.text not in parts)]


def _fitness(sentence: str) -> float:
    """Speech, questions and fragments make no statement to complete."""
    size = len(sentence.split())
    if not (7 <= size <= 38 and sentence[0].isupper() and sentence.endswith(".")) or re.search(
        r'["“”_\[|]', sentence
    ):
        return 0.0
    if _NEEDS_THE_LAST.match(sentence):
        return 0.0
    return (0.5 if _LEANS_ON_THE_LAST.match(sentence) else 1.0) * (1.0 if 10 <= size <= 28 else 0.7)


def _importance(phrase: Sequence[Token], form: str, uses: Counter[str]) -> float:
    """Words that a text keeps using and other texts seldom do are what it is about."""
    if form in (*NUMBERS, *SERIES):
        return 5.0
    head = phrase[-1].text
    if "name" not in form and uses[head] < 2 and len(phrase) == 1 and uses_in_a_million(head) > _RARE:
        return 0.0  # an everyday word, used once
    rarity = math.log(3000 / (10 + uses_in_a_million(head)))
    return max(rarity, 0.5) * (1 + math.log(min(uses[head], 4)) / 2) + len(phrase) - 1 + 3 * ("name" in form)


def _phrases(own: Sequence[Token], uses: Counter[str], names: set[str]) -> Iterator[tuple[list[Token], str]]:
    def kind(index: int) -> str:
        text, tag = own[index].text, own[index].tag
        if re.fullmatch(r"[1-9][\d,]{0,14}(\.\d{1,4})?", text) or text in SERIES["number word"]:
            return "number"
        # A capital at the start of a sentence shows a name only if the word has one elsewhere too.
        is_name = text in _TITLES or (text in names and (index > 0 or not uses[text.lower()]))
        if text[0].isupper() and is_name and text.lower() not in STOP_WORDS:
            return "name"
        return "noun" if tag in ("NN", "NNS") and text.lower() not in STOP_WORDS else ""

    edge = Token("", ".", 0, 0)
    for name, run in groupby(range(len(own)), kind):
        indices = list(run)
        phrase, before = [own[index] for index in indices], [edge, edge, *own[: indices[0]]]
        after = own[indices[-1] + 1] if indices[-1] + 1 < len(own) else edge
        if name and len(phrase) <= 3 + (name == "name") and (form := _FORMS[name](phrase, before, after)):
            # A pair that the text repeats is one term, as "high school" is.
            is_term = (
                name == "noun" and before[-1].tag == "JJ" and uses[f"{before[-1].text} {phrase[0].text}"] > 1
            )
            yield [before[-1], *phrase] if is_term and before[-1].text.islower() else phrase, form


def _number_form(phrase: Sequence[Token], before: Sequence[Token], after: Token) -> str | None:
    text = phrase[0].text
    if len(phrase) > 1 or {before[-1].text, after.text} & set("-–/:"):
        return None
    if re.fullmatch(r"1\d{3}|20\d\d", text) and after.tag != "NNS":
        return None if after.tag == "NN" else "year"  # "a 2015 study" is a citation
    if text in SERIES["number word"]:
        return "number word" if after.tag in ("NNS", "JJ") and before[-1].text.lower() != "the" else None
    return "number" if float(text.replace(",", "")) > 1 else None


def _name_form(phrase: Sequence[Token], before: Sequence[Token], after: Token) -> str | None:
    for series in ("month", "weekday"):
        if any(token.text.removesuffix("s") in SERIES[series] for token in phrase):
            is_date = before[-1].tag == "IN" or after.text.isdigit()  # May and April are also people
            return series if is_date and len(phrase) == 1 and phrase[0].text in SERIES[series] else None
    is_part = after.text == "of" or (before[-1].text == "of" and before[-2].text[:1].isupper())
    is_part |= before[-1].tag == "NNP" or before[-1].text == "."  # after a first name, or an initial
    is_part |= len(after.text) == 1 and after.text.isupper() and after.text != "I"
    if len({token.text for token in phrase}) < len(phrase):  # a heading that ran into its text
        return None
    if phrase[-1].tag == "NNPS" or phrase[-1].text.endswith("ans"):
        return None if is_part else "names"
    if is_part or after.tag in ("NN", "NNS") or phrase[-1].text in _TITLES or len(phrase[-1].text) < 2:
        return None
    if before[-1].tag in (*_ARTICLES, "JJ") or (before[-2].text.lower() == "the" and "-" in before[-1].text):
        return "names" if phrase[-1].text.endswith("s") else "the name"
    return "name"


def _noun_form(phrase: Sequence[Token], before: Sequence[Token], after: Token) -> str | None:
    """The tagger looks words up, and cannot tell "the plants" from "he plants". What comes before can."""
    head, last = phrase[-1], before[-1]
    if head.text in VAGUE or len(head.text) < 3 or not all(token.text.islower() for token in phrase):
        return None
    if last.tag not in (*_ARTICLES, "JJ", "IN", "CD") or last.text in ("that", "this", "which"):
        return None
    if after.tag in ("NN", "NNS", "NNP", "JJ", "POS") or any(token.tag == "NNS" for token in phrase[:-1]):
        return None
    if head.tag == "NNS":
        return "plural" if len(phrase) == 1 or after.tag not in ("DT", "PRP$", "PRP") else None
    opener = next(token for token in reversed(before) if token.tag != "JJ")
    return "singular" if opener.tag in _ARTICLES else "uncounted"


_FORMS = {"number": _number_form, "name": _name_form, "noun": _noun_form}
