"""Finding what is worth blanking in a text: names, numbers and nouns, in sentences that can stand alone."""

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
EDGE = Token("", ".", 0, 0)  # stands before and after a sentence

VAGUE = frozenset(
    """
    thing things something anything nothing everything someone anyone everyone somebody nobody everybody
    way ways time times lot lots kind kinds sort sorts type types part parts bit number numbers amount piece
    place places people person others example fact course case result end rest side front top middle matter
    moment minute while day days today tomorrow yesterday addition order use couple deal half chapter
    report reports study studies tops sight sights
    """.split()
)
_CONTINUES_PREVIOUS = re.compile(r"(This|That|These|Those|But|And|So|Or|However|Also|Besides|Instead|Such)\b")
_REFERS_BACK = re.compile(r"(He|She|It|They|His|Her|Its|Their|Then|There|I|We|You)\b")
_RARE = 10  # uses in a million words
_ARTICLES = ("DT", "PRP$", "POS")
_TITLES = frozenset("Mr. Mrs. Ms. Dr. Miss Sir Aunt Uncle Captain King Queen Lord Lady".split())


@dataclass(frozen=True)
class Blank:
    """A phrase of a sentence. Phrases of one `form` can take each other's place and stay grammatical."""

    sentence: str
    offset: int  # of the sentence in the text
    start: int  # of the phrase in the sentence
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
    """Every phrase that could be a blank or a distractor."""
    sentences = [(" ".join(sentence.text.split()), sentence.start) for sentence in split_sentences(text)]
    tagged_sentences = [tokens(sentence) for sentence, _ in sentences]
    uses: Counter[str] = Counter()  # of each word, and of each pair of words
    mid_sentence: set[str] = set()  # the words that are found after another word
    for tagged in tagged_sentences:
        uses.update(token.text for token in tagged)
        uses.update(f"{first.text} {second.text}" for first, second in pairwise(tagged))
        mid_sentence.update(token.text for before, token in pairwise(tagged) if before.tag != ".")

    blanks = []
    for (sentence, offset), tagged in zip(sentences, tagged_sentences, strict=True):
        if sentence[-1] not in '.!?"”':
            continue
        fitness = _fitness(sentence)
        for phrase, form in _phrases(tagged, uses, mid_sentence):
            start = phrase[0].start
            end = phrase[-1].end
            main_word = phrase[0] if "name" in form else phrase[-1]
            is_given_away = includes(sentence[:start] + sentence[end:], main_word.text)
            is_in_brackets = sentence.count("(", 0, start) > sentence.count(")", 0, start)
            worth = 0.0 if is_given_away or is_in_brackets else fitness * _importance(phrase, form, uses)
            blanks.append(Blank(sentence, offset, start, end, form, worth))
    return _with_consistent_names(blanks)


def rarity(word: str) -> float:
    """A score from about 6 for a word that English seldom uses, down to 0 or less for its commonest."""
    return math.log(3000 / (10 + uses_in_a_million(word)))


def _with_consistent_names(blanks: Sequence[Blank]) -> list[Blank]:
    """Keep a name only in its usual form, and drop a part of one that is mostly given whole."""
    names = [blank for blank in blanks if "name" in blank.form]
    usual_forms: dict[str, str] = {}
    for (name, form), _ in Counter((blank.text, blank.form) for blank in names).most_common():
        usual_forms.setdefault(name, form)
    uses = Counter(blank.text for blank in names)
    fragments = {word for name in uses for word in name.split() if 0 < uses[word] < uses[name]}

    def is_usual(name: Blank) -> bool:
        return name.form == usual_forms[name.text] and name.text not in fragments

    return [blank for blank in blanks if "name" not in blank.form or is_usual(blank)]


def _fitness(sentence: str) -> float:
    """From 0 to 1, how good a stem the sentence makes. Speech, questions and fragments make none."""
    length = len(sentence.split())
    is_statement = 7 <= length <= 38 and sentence[0].isupper() and sentence.endswith(".")
    has_quotes_or_markup = re.search(r'["“”_\[|]', sentence)
    if not is_statement or has_quotes_or_markup or _CONTINUES_PREVIOUS.match(sentence):
        return 0.0
    fitness = 1.0 if 10 <= length <= 28 else 0.7
    return fitness / 2 if _REFERS_BACK.match(sentence) else fitness


def _importance(phrase: Sequence[Token], form: str, uses: Counter[str]) -> float:
    """A phrase's worth as a blank. A text is about the words that it keeps using and others seldom do."""
    if form in (*NUMBERS, *SERIES):
        return 5.0
    head = phrase[-1].text
    is_name = "name" in form
    is_everyday_word = not is_name and len(phrase) == 1 and uses_in_a_million(head) > _RARE
    if is_everyday_word and uses[head] < 2:
        return 0.0
    repetition = 1 + math.log(min(uses[head], 4)) / 2
    importance = max(rarity(head), 0.5) * repetition + len(phrase) - 1
    return importance + 3 if is_name else importance


def _phrases(
    tagged: Sequence[Token], uses: Counter[str], mid_sentence: set[str]
) -> Iterator[tuple[list[Token], str]]:
    """The short runs of numbers, names or nouns in a sentence, each with its form."""

    def word_class(index: int) -> str:
        text = tagged[index].text
        if re.fullmatch(r"[1-9][\d,]{0,14}(\.\d{1,4})?", text) or text in SERIES["number word"]:
            return "number"
        if text.lower() in STOP_WORDS:
            return ""
        # A capital at the start of a sentence shows a name only if the word always has one.
        capital_shows_name = text in mid_sentence and (index > 0 or not uses[text.lower()])
        if text[0].isupper() and (text in _TITLES or capital_shows_name):
            return "name"
        return "noun" if tagged[index].tag in ("NN", "NNS") else ""

    for kind, run in groupby(range(len(tagged)), word_class):
        indices = list(run)
        longest = 4 if kind == "name" else 3
        if not kind or len(indices) > longest:
            continue
        phrase = [tagged[index] for index in indices]
        before = [EDGE, EDGE, *tagged[: indices[0]]]
        after = [*tagged, EDGE][indices[-1] + 1]
        form = _FORMS[kind](phrase, before, after)
        if not form:
            continue
        # An adjective and a noun that the text repeats are one term, as "high school" is.
        previous = before[-1]
        follows_adjective = kind == "noun" and previous.tag == "JJ" and previous.text.islower()
        if follows_adjective and uses[f"{previous.text} {phrase[0].text}"] > 1:
            phrase.insert(0, previous)
        yield phrase, form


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
    is_joined_by_of = after.text == "of" or (before[-1].text == "of" and before[-2].text[:1].isupper())
    follows_name_or_initial = before[-1].tag == "NNP" or before[-1].text == "."
    precedes_initial = len(after.text) == 1 and after.text.isupper() and after.text != "I"
    is_part = is_joined_by_of or follows_name_or_initial or precedes_initial  # of a longer name
    if len({token.text for token in phrase}) < len(phrase):  # a heading that ran into its text
        return None
    if phrase[-1].tag == "NNPS" or phrase[-1].text.endswith("ans"):
        return None if is_part else "names"
    if is_part or after.tag in ("NN", "NNS") or phrase[-1].text in _TITLES or len(phrase[-1].text) < 2:
        return None
    follows_hyphenated_adjective = before[-2].text.lower() == "the" and "-" in before[-1].text
    if before[-1].tag in (*_ARTICLES, "JJ") or follows_hyphenated_adjective:
        return "names" if phrase[-1].text.endswith("s") else "the name"
    return "name"


def _noun_form(phrase: Sequence[Token], before: Sequence[Token], after: Token) -> str | None:
    """The tagger looks words up, and cannot tell "the plants" from "he plants". The word before can."""
    head = phrase[-1]
    previous = before[-1]
    if head.text in VAGUE or len(head.text) < 3 or not all(token.text.islower() for token in phrase):
        return None
    if previous.tag not in (*_ARTICLES, "JJ", "IN", "CD") or previous.text in ("that", "this", "which"):
        return None
    if after.tag in ("NN", "NNS", "NNP", "JJ", "POS") or any(token.tag == "NNS" for token in phrase[:-1]):
        return None
    if head.tag == "NNS":
        return "plural" if len(phrase) == 1 or after.tag not in ("DT", "PRP$", "PRP") else None
    without_adjectives = [token for token in before if token.tag != "JJ"]
    return "singular" if without_adjectives[-1].tag in _ARTICLES else "uncounted"


# Each gives the form of a phrase from the tokens around it, or None if it would make a bad blank.
_FORMS = {"number": _number_form, "name": _name_form, "noun": _noun_form}
