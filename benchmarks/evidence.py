"""Whether the default reader's evidence is what MultiRC's authors marked, and what its choice rests on."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median

import marked
import records
import remembered
from heads import as_it_is
from records import share

import reread
from reread import Answer, Question
from reread.engines import heads
from reread.selection.ranking import analyse
from reread.text.words import keywords


def hits(reader: reread.Reader, cases: Sequence[marked.Marked]) -> list[bool]:
    """Whether the first sentence for the likeliest option is a marked one."""
    answers = reader.answer_all([own.question for own in cases])
    return [
        any(own.holds(*span) for span in spans(found)[:1]) for own, found in zip(cases, answers, strict=True)
    ]


def spans(answer: Answer) -> list[tuple[int, int]]:
    likeliest = answer.probabilities.index(max(answer.probabilities))
    return [(item.start, item.end) for item in answer.evidence if item.option == likeliest]


def is_beyond_overlap(own: marked.Marked) -> bool:
    """Told the key, overlap has no marked sentence among its best two."""
    question = own.question
    ranking = analyse(question.passage).rank(
        keywords(question.question) | keywords(question.options[question.correct[0]])
    )
    best = (ranking.sentences[index] for index in list(ranking.overlap)[:2])
    return not any(own.holds(sentence.start, sentence.end) for sentence in best)


def against_marks(threads: int) -> None:
    readers = [remembered.load(threads=threads, evidence=method) for method in ("attention", "overlap")]
    pool = marked.lettered("dev")
    sets = {
        "lettered, with one key": pool[:150],
        "yes or no, on one right option": list(map(as_it_is, pool[150:230])),
        "lettered, where overlap's best two for the key are not marked": list(
            filter(is_beyond_overlap, pool)
        )[:40],
    }
    table = [["MultiRC dev: the first sentence is a marked one", "Attention", "Overlap"]]
    table += [[title, *(share(hits(reader, cases)) for reader in readers)] for title, cases in sets.items()]
    records.store_table("evidence/marked", table)


def without(question: Question, removed: Sequence[tuple[int, int]]) -> Question:
    kept = (own.text for own in analyse(question.passage).sentences if (own.start, own.end) not in removed)
    return replace(question, passage=" ".join(kept))


def faithful(threads: int) -> None:
    reader = remembered.load(threads=threads)
    sets = {
        "MultiRC dev, lettered": [own.question for own in marked.lettered("dev")[:40]],
        "RACE dev": reread.read_questions(records.DATA / "race", split="dev", sample=30),
    }
    drops = {title: _drops(reader, questions) for title, questions in sets.items()}
    table = [["Fall in the choice's probability, points", "n", "Attention", "Overlap", "At random"]]
    for title, own in drops.items():
        table.append([title, str(len(sets[title])), *(f"{100 * fmean(falls):.1f}" for falls in own)])
    records.store_table("evidence/faithful", table, drops=drops)


def _drops(reader: reread.Reader, questions: Sequence[Question]) -> list[list[float]]:
    """By attention, by overlap and at random. As many sentences are removed in each way."""
    answers, rng, asked = list(reader.answer_all(questions)), random.Random(0), []
    for question, answer in zip(questions, answers, strict=True):
        ranking = analyse(question.passage).rank(keywords(question.question) | keywords(answer.text))
        ranked = [(own.start, own.end) for own in map(ranking.sentences.__getitem__, ranking.best_first)]
        count = len(shown := spans(answer))
        asked.append([without(question, gone) for gone in (shown, ranked[:count], rng.sample(ranked, count))])
    return [
        [
            round(max(a.probabilities) - row[a.chosen[0]], 3)
            for a, row in zip(answers, reader.probabilities(way), strict=True)
        ]
        for way in zip(*asked, strict=True)
    ]


def cost(threads: int) -> None:
    """On an idle machine."""
    attending = reread.load(threads=threads)
    heads.KNOWN.clear()
    readers, ratios = (attending, reread.load(threads=threads)), []
    questions = reread.read_questions(records.DATA / "mctest/mc500.dev.tsv", sample=42)
    for turn, start in enumerate(range(0, len(questions), 2)):
        seconds = {}
        for reader in readers[:: (-1) ** turn]:
            started = time.perf_counter()
            list(reader.answer_all(questions[start : start + 2]))
            seconds[reader] = time.perf_counter() - started
        ratios.append(round(seconds[attending] / seconds[readers[1]], 3))
    records.store("evidence/cost", {"result": {"median": median(ratios[1:])}, "ratios": ratios[1:]})


if __name__ == "__main__":
    records.main({"marked": against_marks, "faithful": faithful, "cost": cost}, __doc__)
