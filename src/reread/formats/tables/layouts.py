"""Published sets and quiz sites' templates, as data: which field has which role, and how keys count.

AGIEval and Open Trivia need no entry, since their fields say what they are.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reread.formats.tables.headers import normalise


class Layout(NamedTuple):
    """The columns of one published set or template."""

    fields: str  # by which it is known
    roles: Mapping[str, str | Sequence[str]]  # those that the headers do not give. One may be absent
    keys: str | None = None
    options: Sequence[str] = ()  # where every question has the same ones
    renamed: Mapping[str, str] = {}  # what a question or a key stands for


_YES_OR_NO = {"true": "yes", "1": "yes", "false": "no", "0": "no"}
COPA_QUESTIONS = {"cause": "What was the cause?", "effect": "What was the effect?"}

LAYOUTS = {
    "Belebele": Layout(
        "flores_passage question mc_answer1",
        {
            "passage": "flores_passage",
            "options": [f"mc_answer{number}" for number in range(1, 5)],
            "answer": "correct_answer_num",
            "group": "dialect",
            "id": "",
        },
        "from-1",
    ),
    "QuAIL": Layout(
        "context context_id question answers question_type",
        {"options": "answers", "answer": "correct_answer_id", "group": "question_type"},
        "from-0",
    ),
    "QuALITY": Layout(
        "article article_id set_unique_id question options",
        {"answer": "gold_label", "id": "question_unique_id"},
        "from-1",
    ),
    "QuALITY on the hub": Layout("article question options answer hard", {}, "from-0"),
    "MMLU": Layout("question subject choices answer", {"group": "subject"}, "from-0"),
    "LogiQA": Layout("context query options correct_option", {"answer": "correct_option"}, "from-0"),
    "LogiQA 2.0": Layout("id answer text question options type", {"kind": ""}, "from-0"),
    "COPA": Layout(
        "premise question choice1 choice2",
        {"passage": "premise", "id": "idx"},
        "from-0",
        renamed=COPA_QUESTIONS,
    ),
    "SciQ": Layout("question distractor3 correct_answer support", {}),
    "Inspect": Layout("input choices target", {"question": "input", "answer": "target"}, "letters"),
    "Kahoot": Layout("question answer_1 answer_2 time_limit correct_answers", {}, "from-1"),
    "Blooket": Layout("question_text answer_1 answer_2 time_limit correct_answers", {}, "from-1"),
    "Quizizz": Layout("question_text question_type option_1 option_2 time_in_seconds", {}, "from-1"),
    "BoolQ": Layout("question passage", {"id": "idx"}, "text", ("yes", "no"), _YES_OR_NO),
}
_ALL_OF_BOOLQ = {"question", "passage", "title", "idx", "answer", "label"}


def layout_of(names: Sequence[str]) -> Layout | None:
    plain = {normalise(name) for name in names if not name.startswith("reread_")}
    for layout in LAYOUTS.values():
        if not plain >= set(map(normalise, layout.fields.split())):
            continue
        if layout.options and not plain <= _ALL_OF_BOOLQ:  # some other field may hold the options
            continue
        present = {
            role: header
            for role, header in layout.roles.items()
            if not isinstance(header, str) or normalise(header) in {*plain, ""}
        }
        return layout._replace(roles=present)
    return None
