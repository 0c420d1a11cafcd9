"""How many wrong keys an audit finds, and how much it flags in a bank that nobody has touched.

python benchmarks/audit.py NAME DATA [--model M] [--exact] [--split SPLIT] [--sample N] [--threads N]
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from statistics import fmean

import records

import reread
from reread.auditing.findings import FLAGS

CHANGED, LOOKED_AT, DRAWS = 0.05, 0.10, 10


def remembering(reader: reread.Reader) -> reread.Reader:
    """A reader never sees the key, so one reading of a question serves every draw."""
    read, known = reader.scorer.score, {}

    def read_new(questions):
        unkeyed = [replace(question, correct=None) for question in questions]
        new = [question for question in dict.fromkeys(unkeyed) if question not in known]
        known.update(zip(new, read(new), strict=True))
        return [known[question] for question in unkeyed]

    reader.scorer.score = read_new
    return reader


def draw(reader: reread.Reader, questions: list[reread.Question], seed: int) -> tuple[float, float, float]:
    """The shares of the changed keys: at the top of the list, flagged, and at the top by probability."""
    rng = random.Random(seed)
    changed = {
        q.id: replace(q, correct=[rng.choice([i for i in range(len(q.options)) if i not in q.correct])])
        for q in rng.sample(questions, round(CHANGED * len(questions)))
    }
    findings = reread.audit(reader, [changed.get(q.id, q) for q in questions]).findings
    top = round(LOOKED_AT * len(questions))
    flagged = [finding for finding in findings if "wrong_key" in finding.reasons]
    by_probability = sorted(findings, key=lambda finding: finding.key_probability)
    parts = (findings[:top], flagged, by_probability[:top])
    return tuple(sum(finding.question.id in changed for finding in part) / len(changed) for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("data")
    parser.add_argument("--model")
    parser.add_argument("--exact", action="store_true")
    parser.add_argument("--split")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--threads", type=int, default=0)
    given = parser.parse_args()
    questions = reread.read_questions(given.data, split=given.split, sample=given.sample)
    reader = remembering(reread.load(given.model, exact=given.exact, threads=given.threads))
    untouched = reread.audit(reader, questions)
    flags = Counter(flag for finding in untouched.findings for flag in finding.reasons)
    top, flagged, by_probability = zip(*(draw(reader, questions, seed) for seed in range(DRAWS)), strict=True)
    result = {
        "n": len(questions),
        "agreement": untouched.agreement["accuracy"],
        "flagged untouched": {flag: flags[flag] / len(questions) for flag in FLAGS},
        "any flag untouched": fmean(bool(finding.reasons) for finding in untouched.findings),
        "in the top tenth": fmean(top),
        "by seed": top,
        "flagged as wrong": fmean(flagged),
        "in the top tenth by probability alone": fmean(by_probability),
    }
    records.store(f"audit/{given.name}", {"command": records.own_command(), "result": result})
    print(*untouched.summary, result, sep="\n")


if __name__ == "__main__":
    main()
