"""Whether the default reader's evidence is what MultiRC's authors marked, and what its choice rests on."""

import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median
from unittest.mock import patch

import reread
from benchmarks.common import inputs, multirc, records, remembered
from benchmarks.common.figures import percent, share
from benchmarks.common.multirc import MarkedQuestion
from benchmarks.common.readers import answer_all, likeliest
from benchmarks.common.timing import in_turn, timed
from reread import Answer, Question
from reread.engines import heads
from reread.selection.ranking import analyse
from reread.text.words import keywords

Span = tuple[int, int]


def evidence_spans(answer: Answer) -> list[Span]:
    """The evidence for the likeliest option."""
    option = likeliest(answer.probabilities)
    return [(item.start, item.end) for item in answer.evidence if item.option == option]


def hits(reader: reread.Reader, cases: Sequence[MarkedQuestion]) -> list[bool]:
    """For each question, whether the first sentence of its evidence is a marked one."""
    shown = map(evidence_spans, reader.answer_all([case.question for case in cases]))
    return [bool(spans) and case.is_marked(*spans[0]) for case, spans in zip(cases, shown, strict=True)]


def is_beyond_overlap(case: MarkedQuestion) -> bool:
    """Whether overlap, told the key, has no marked sentence among its best two."""
    question = case.question
    key = question.options[question.correct[0]]
    ranking = analyse(question.passage).rank(keywords(question.question) | keywords(key))
    best = (ranking.sentences[index] for index in list(ranking.overlap)[:2])
    return not any(case.is_marked(sentence.start, sentence.end) for sentence in best)


def against_marks(threads: int) -> None:
    readers = [remembered.load(threads=threads, evidence=method) for method in ("attention", "overlap")]
    pool = multirc.lettered("dev")
    beyond_overlap = [case for case in pool if is_beyond_overlap(case)]
    sets = {
        "lettered, with one key": pool[:150],
        "yes or no, on one right option": [case.yes_or_no() for case in pool[150:230]],
        "lettered, where overlap's best two for the key are not marked": beyond_overlap[:40],
    }
    table = [["MultiRC dev: the first sentence is a marked one", "Attention", "Overlap"]]
    table += [[title, *(share(hits(reader, cases)) for reader in readers)] for title, cases in sets.items()]
    records.store_table("evidence/marked", table)


def without(question: Question, removed: Sequence[Span]) -> Question:
    sentences = analyse(question.passage).sentences
    kept = (sentence.text for sentence in sentences if (sentence.start, sentence.end) not in removed)
    return replace(question, passage=" ".join(kept))


def probability_drops(reader: reread.Reader, questions: Sequence[Question]) -> list[list[float]]:
    """How far each choice's probability falls without as many sentences by attention, overlap and chance."""
    answers = list(reader.answer_all(questions))
    rng = random.Random(0)
    by_attention, by_overlap, at_random = [], [], []
    for question, answer in zip(questions, answers, strict=True):
        ranking = analyse(question.passage).rank(keywords(question.question) | keywords(answer.text))
        ranked = [(ranking.sentences[i].start, ranking.sentences[i].end) for i in ranking.best_first]
        shown = evidence_spans(answer)
        by_attention.append(without(question, shown))
        by_overlap.append(without(question, ranked[: len(shown)]))
        at_random.append(without(question, rng.sample(ranked, len(shown))))
    return [
        [
            round(max(answer.probabilities) - after[answer.chosen[0]], 3)
            for answer, after in zip(answers, reader.probabilities(shortened), strict=True)
        ]
        for shortened in (by_attention, by_overlap, at_random)
    ]


def faithful(threads: int) -> None:
    reader = remembered.load(threads=threads)
    sets = {
        "MultiRC dev, lettered": [case.question for case in multirc.lettered("dev")[:40]],
        "RACE dev": inputs.questions("$D/race --split dev --sample 30"),
    }
    drops = {title: probability_drops(reader, questions) for title, questions in sets.items()}
    table = [["Fall in the choice's probability, points", "n", "Attention", "Overlap", "At random"]]
    for title, by_method in drops.items():
        table.append([title, str(len(sets[title])), *(percent(fmean(falls)) for falls in by_method)])
    records.store_table("evidence/faithful", table, drops=drops)


def cost(threads: int) -> None:
    """Time a reader that watches its attention against one that does not. Run it on an idle machine."""
    watching = reread.load(threads=threads)
    with patch.dict(heads.KNOWN, clear=True):
        plain = reread.load(threads=threads)
        questions = inputs.questions(inputs.MC500_DEV, sample=42)
        ratios = []
        for turn, start in enumerate(range(0, len(questions), 2)):
            seconds = {}
            for reader in in_turn((watching, plain), turn):
                seconds[reader], _ = timed(answer_all, reader, questions[start : start + 2])
            ratios.append(round(seconds[watching] / seconds[plain], 3))
    warm = ratios[1:]
    records.store("evidence/cost", {"result": {"median": median(warm)}, "ratios": warm})


ROWS = {"evidence/marked": against_marks, "evidence/faithful": faithful, "evidence/cost": cost}
