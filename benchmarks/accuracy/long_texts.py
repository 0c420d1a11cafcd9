"""Passages buried in 20,000 words of a book: how much of them is found, and what that costs in accuracy."""

import random
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from itertools import product
from statistics import fmean
from unittest.mock import patch

import reread
from benchmarks.common import inputs, multirc, records, remembered
from benchmarks.common.figures import percent
from benchmarks.common.timing import timed
from reread.core.settings import ReadingConfig
from reread.formats.prose import read_prose
from reread.selection import meaning
from reread.selection.excerpts import Pass, Selector
from reread.text.sentences import split_sentences

WORDS = 20_000
# A story among stories, so that it does not stand out by its subject.
TUNING_BOOK = "514.txt"
BOOK = "45-0.txt"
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


Case = tuple[reread.Question, list[str]]  # a question, and the sentences that ought to be read


@cache
def book(name: str, words: int) -> list[str]:
    """As many of a book's sentences as fit in `words`, from past its front matter."""
    kept = []
    for sentence in split_sentences(read_prose(records.DATA / "books" / name))[200:]:
        words -= len(sentence.text.split())
        if words < 0:
            break
        kept.append(" ".join(sentence.text.split()))
    return kept


def buried(question: reread.Question, name: str, words: int = WORDS) -> reread.Question:
    sentences = book(name, words)
    place = random.Random(question.passage).randrange(len(sentences))
    parts = (" ".join(sentences[:place]), question.passage, " ".join(sentences[place:]))
    return replace(question, passage="\n\n".join(parts))


def cached_vectors() -> AbstractContextManager:
    """Embed each sentence only once, since the same book is around every passage."""
    return patch.object(meaning.Embedder, "__call__", cache(meaning.Embedder.__call__))


def recall(cases: Sequence[Case], search: str) -> float:
    """The share of the wanted sentences that are read, at 1.4 tokens to a word."""
    selector = Selector(
        lambda text: round(1.4 * len(text.split())), ReadingConfig(window=1024, search=search)
    )

    def share(question: reread.Question, wanted: list[str]) -> float:
        (excerpt,) = selector.excerpts(question, [Pass(tuple(range(len(question.options))), 70)])
        read = " ".join(sentence.text for sentence in excerpt.sentences)
        return fmean(sentence[:40] in read for sentence in wanted)

    return fmean(share(*case) for case in cases)


def buried_stories() -> list[Case]:
    return [
        (buried(question, TUNING_BOOK), [sentence.text for sentence in split_sentences(question.passage)])
        for question in inputs.questions(inputs.MC500_TRAIN, sample=40)
    ]


def buried_marked_sentences() -> Iterator[Case]:
    for case in multirc.lettered("train")[:20]:
        needed = [case.sentences[index] for index in case.needed]
        yield buried(replace(case.question, passage=" ".join(needed)), TUNING_BOOK), needed


def buried_paraphrases() -> Iterator[Case]:
    for sentence, stem, options in PARAPHRASED:
        question = reread.Question(passage=sentence, question=stem, options=options.split("|"), correct=[0])
        yield buried(question, TUNING_BOOK), [sentence]


def tune(_threads: int) -> None:
    sets = {
        "MC500 stories": buried_stories(),
        "marked sentences, with no others of their passage": list(buried_marked_sentences()),
        "one paraphrased sentence": list(buried_paraphrases()),
    }

    def recalls(search: str) -> list[str]:
        return [f"{recall(cases, search):.3f}" for cases in sets.values()]

    table = [["Overlap", "Context", "Reach", *sets], ["words alone", "", "", *recalls("words")]]
    with cached_vectors():
        for overlap, context, reach in [(0.5, 0, 4), *product((0, 0.5), (1, 3), (4, 10))]:
            with patch.multiple(meaning, OVERLAP=overlap, CONTEXT=context, REACH=reach):
                table.append([str(overlap), str(context), str(reach), *recalls("meaning")])
    records.store_table("long-texts/tuning", table, n=list(map(len, sets.values())))


def accuracy(threads: int) -> None:
    questions = inputs.questions(inputs.MC500_DEV, sample=80)[:60]
    sets = {"alone": questions, "buried": [buried(question, BOOK) for question in questions]}
    table = [["MC500 dev", "n", "Accuracy"]]
    with cached_vectors():
        reader = remembered.load(threads=threads)
        for title, asked in sets.items():
            table.append([title, str(len(asked)), percent(reread.evaluate(reader, asked)["accuracy"])])
    records.store_table("long-texts/accuracy", table, words=WORDS)


def timing(threads: int) -> None:
    reader = reread.load(threads=threads)
    questions = inputs.questions(inputs.MC500_DEV, limit=3)
    reader.answer(buried(questions[0], BOOK, 1000))  # so that nothing is still to be loaded
    table = [["Words", "First question, seconds", "Each later one"]]
    for words in (5_000, 20_000, 80_000):
        first, *later = (timed(reader.answer, buried(question, BOOK, words))[0] for question in questions)
        table.append([f"{words:,}", f"{first:.0f}", f"{fmean(later):.0f}"])
    records.store_table("long-texts/time", table)


ROWS = {"long-texts/tuning": tune, "long-texts/accuracy": accuracy, "long-texts/time": timing}
