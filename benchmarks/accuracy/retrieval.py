"""How often the query for the right option retrieves OpenBookQA's gold fact."""

import tempfile
from pathlib import Path

from benchmarks.common import inputs, records
from benchmarks.common.figures import share
from reread.selection.corpus import RETRIEVED, build_index


def measure(_threads: int) -> None:
    questions = inputs.questions("$D/openbookqa/dev_complete.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        index = build_index(records.DATA / "openbookqa/openbook.txt", Path(scratch) / "facts")
        rankings = [index.rank(f"{q.question} {q.options[q.correct[0]]}").sentences for q in questions]
    table = [("The gold fact is among the first", "OpenBookQA dev")]
    for top in (1, 5, RETRIEVED):
        hits = [
            question.meta["fact"] in [sentence.text for sentence in ranking[:top]]
            for question, ranking in zip(questions, rankings, strict=True)
        ]
        table.append((str(top), share(hits)))
    records.store_table("retrieval", table, facts=index.size)


ROWS = {"retrieval": measure}
