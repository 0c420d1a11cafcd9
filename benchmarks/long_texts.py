"""Passages buried in 20,000 words of a book: how much of them is found, and what that costs in accuracy."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from statistics import fmean

import marked
import records
import remembered

import reread
from reread.core.settings import ReadingConfig
from reread.formats.prose import read_prose
from reread.selection import meaning
from reread.selection.excerpts import Pass, Selector
from reread.text.sentences import split_sentences

WORDS = 20_000
# A story among stories, so that it does not stand out by its subject.
TUNING_BOOK, BOOK = "514.txt", "45-0.txt"
# Model-written. No sentence shares a content word with its question or its key, which is the first option.
PARAPHRASED = [
    (
        "The physician said her wrist was fractured.",
        "What did the doctor find?",
        "a broken arm|a fever|a rash",
    ),
    (
        "Thieves made off with the silver overnight.",
        "What crime took place?",
        "a burglary|a murder|a forgery",
    ),
    ("The vessel went down in a gale.", "What happened to the ship?", "It sank.|It was sold.|It burned."),
    ("He earned his bread by mending boots.", "What was the man's trade?", "cobbler|sailor|lawyer"),
    ("Flames destroyed the stable before dawn.", "How was the barn lost?", "in a fire|in a flood|at cards"),
    ("The couple were wed at midsummer.", "When was the marriage?", "in June|in January|in October"),
    ("A hound sank its teeth into the postman.", "Which animal bit someone?", "a dog|a snake|a horse"),
    ("Nobody could afford the landlord's price.", "Why was the flat empty?", "high rent|damp walls|noise"),
    (
        "She could converse fluently with any Parisian.",
        "Which language did the aunt know?",
        "French|Greek|Welsh",
    ),
    ("Blight ruined every potato that autumn.", "Why did the harvest fail?", "a plant disease|hail|locusts"),
    ("The lad was terrified of thunder.", "What frightened the boy?", "storms|spiders|ghosts"),
    (
        "Grandfather bequeathed his fiddle to the parson.",
        "What did the priest inherit?",
        "a violin|a farm|a watch",
    ),
]


@cache
def book(name: str, words: int) -> list[str]:
    sentences = [
        " ".join(own.text.split()) for own in split_sentences(read_prose(records.DATA / "books" / name))
    ]
    kept = []
    for sentence in sentences[200:]:
        if (words := words - len(sentence.split())) < 0:
            break
        kept.append(sentence)
    return kept


def buried(question: reread.Question, name: str, words: int = WORDS) -> reread.Question:
    sentences = book(name, words)
    place = random.Random(question.passage).randrange(len(sentences))
    parts = (" ".join(sentences[:place]), question.passage, " ".join(sentences[place:]))
    return replace(question, passage="\n\n".join(parts))


def remember_vectors() -> None:
    """The same book is around every passage."""
    meaning.Embedder.__call__ = cache(meaning.Embedder.__call__)


def found(cases: Sequence[tuple[reread.Question, list[str]]], search: str) -> float:
    """The share of the wanted sentences that are read, at 1.4 tokens to a word."""
    selector = Selector(
        lambda text: round(1.4 * len(text.split())), ReadingConfig(window=1024, search=search)
    )

    def share(question: reread.Question, wanted: list[str]) -> float:
        (excerpt,) = selector.excerpts(question, [Pass(tuple(range(len(question.options))), 70)])
        read = " ".join(sentence.text for sentence in excerpt.sentences)
        return fmean(sentence[:40] in read for sentence in wanted)

    return fmean(share(*case) for case in cases)


def tuning_cases() -> Iterator[tuple[str, list[tuple[reread.Question, list[str]]]]]:
    stories = reread.read_questions(records.DATA / "mctest/mc500.train.tsv", sample=40)
    yield (
        "MC500 stories",
        [
            (buried(own, TUNING_BOOK), [sentence.text for sentence in split_sentences(own.passage)])
            for own in stories
        ],
    )
    alone = [(own.question, [own.sentences[i] for i in own.needed]) for own in marked.lettered("train")[:20]]
    yield (
        "marked sentences, with no others of their passage",
        [
            (buried(replace(question, passage=" ".join(needed)), TUNING_BOOK), needed)
            for question, needed in alone
        ],
    )


def paraphrased(name: str) -> list[tuple[reread.Question, list[str]]]:
    asked = (
        reread.Question(passage=sentence, question=question, options=options.split("|"), correct=[0])
        for sentence, question, options in PARAPHRASED
    )
    return [(buried(own, name), [own.passage]) for own in asked]


def tune(_threads: int) -> None:
    remember_vectors()
    cases = dict(tuning_cases()) | {"one paraphrased sentence": paraphrased(TUNING_BOOK)}
    table = [["Overlap", "Context", "Reach", *cases]]
    table.append(["words alone", "", "", *(f"{found(own, 'words'):.3f}" for own in cases.values())])
    for setting in [(0.5, 0, 4), *product((0, 0.5), (1, 3), (4, 10))]:
        meaning.OVERLAP, meaning.CONTEXT, meaning.REACH = setting
        table.append([*map(str, setting), *(f"{found(own, 'meaning'):.3f}" for own in cases.values())])
    records.store_table("long-texts/tuning", table, n=list(map(len, cases.values())))


def accuracy(threads: int) -> None:
    remember_vectors()
    questions = reread.read_questions(records.DATA / "mctest/mc500.dev.tsv", sample=80)[:60]
    reader, table = remembered.load(threads=threads), [["MC500 dev", "n", "Accuracy"]]
    sets = {"alone": questions, "buried": [buried(own, BOOK) for own in questions]}
    for title, asked in sets.items():
        table.append([title, str(len(asked)), f"{100 * reread.evaluate(reader, asked)['accuracy']:.1f}"])
    records.store_table("long-texts/accuracy", table, words=WORDS)


def timing(threads: int) -> None:
    reader, table = reread.load(threads=threads), [["Words", "First question, seconds", "Each later one"]]
    first, *later = reread.read_questions(records.DATA / "mctest/mc500.dev.tsv", limit=3)
    reader.answer(buried(first, BOOK, 1000))
    for words in (5_000, 20_000, 80_000):
        seconds = []
        for question in [buried(own, BOOK, words) for own in (first, *later)]:
            started = time.perf_counter()
            reader.answer(question)
            seconds.append(time.perf_counter() - started)
        table.append([f"{words:,}", f"{seconds[0]:.0f}", f"{fmean(seconds[1:]):.0f}"])
    records.store_table("long-texts/time", table)


if __name__ == "__main__":
    records.main({"tune": tune, "accuracy": accuracy, "time": timing}, __doc__)
