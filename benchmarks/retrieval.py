"""How often the query for the right option retrieves OpenBookQA's gold fact."""

import tempfile
from pathlib import Path

import records

from reread import read_questions
from reread.selection.corpus import RETRIEVED, build_index


def measure(_threads: int) -> None:
    questions = read_questions(records.DATA / "openbookqa/dev_complete.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        index = build_index(records.DATA / "openbookqa/openbook.txt", Path(scratch) / "facts")
        found = [index.rank(f"{q.question} {q.options[q.correct[0]]}").sentences for q in questions]
    table = [("The gold fact is among the first", "OpenBookQA dev")]
    for top in (1, 5, RETRIEVED):
        pairs = zip(questions, found, strict=True)
        table.append(
            (str(top), records.share([q.meta["fact"] in [s.text for s in own[:top]] for q, own in pairs]))
        )
    records.store_table("retrieval", table, facts=index.size)


if __name__ == "__main__":
    records.main({"openbookqa": measure}, __doc__)
