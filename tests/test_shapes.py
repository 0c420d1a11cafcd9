"""A record of the wrong shape is a bad row that says what is wrong. A fault of reread's own is not."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invention import assert_nothing_is_invented

import reread
from reread import RereadError
from reread.formats.datasets import race

ANSWERS = [{"text": "a", "label": 1}, {"text": "b", "isAnswer": False}]
STORY = {f"input_sentence_{n}": "It rained." for n in range(1, 5)} | {"story_id": "s"}
RECORDS = [
    {"id": "high1", "article": "A.", "questions": ["Q?"], "options": [["a", "b"]], "answers": ["A"]},
    {"example_id": "high1", "article": "A.", "question": "Q?", "options": ["a", "b"], "answer": "A"},
    {
        "id": "x",
        "question": {"stem": "Q?", "choices": [{"text": t, "label": t} for t in "AB"]},
        "answerKey": "A",
    },
    {"id": "x", "question": "Q?", "choices": {"text": ["a", "b"], "label": ["A", "B"]}, "answerKey": "A"},
    [["M: Hi."], [{"question": "Q?", "choice": ["a", "b"], "answer": "a"}], "1-1"],
    {"dialogue_id": "1", "dialogue": ["M: Hi."], "question": "Q?", "choice": ["a", "b"], "answer": "a"},
    {"idx": 0, "passage": {"text": "A.", "questions": [{"idx": 0, "question": "Q?", "answers": ANSWERS}]}},
    {"idx": {"paragraph": 0, "question": 0}, "paragraph": "A.", "question": "Q?", "answer": "a", "label": 1},
    STORY | {"sentence_quiz1": "a", "sentence_quiz2": "b", "answer_right_ending": 1},
    {"id": "q", "options": ["a", "b"], "correct": [0], "meta": {}, "multiple": False, "format_version": 1},
]
JUNK = st.sampled_from([None, True, 7, 1.5, "", "A", [], [[]], [None], {}, {"text": {}}, ...])


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


@settings(max_examples=150)
@given(data=st.data(), junk=JUNK, first=st.booleans())
@pytest.mark.parametrize("record", RECORDS)
def test_any_spoilt_record_gives_questions_or_an_error_of_ours(record, data, junk, first):
    assert reread.read_questions([record])
    *path, last = data.draw(st.sampled_from(list(places(record, (0,)))))
    holder = spoilt = [copy.deepcopy(record)]
    for key in path:
        holder = holder[key]
    if junk is ...:
        del holder[last]
    else:
        holder[last] = junk
    records = [*spoilt, record] if first else [record, *spoilt]
    assert_nothing_is_invented(f"{records} {json.dumps(records)}", lambda: reread.read_questions(records))


def test_the_field_and_its_fault_are_named(tmp_path):
    (tmp_path / "race.jsonl").write_text(
        "\n".join(map(json.dumps, [RECORDS[0], RECORDS[0] | {"options": ["a"]}]))
    )
    with pytest.raises(RereadError, match=r"line 2: options\.0 must be a list, not 'a'"):
        reread.read_questions(tmp_path / "race.jsonl")


def test_a_bug_is_not_passed_off_as_a_bad_row(monkeypatch):
    monkeypatch.setattr(race, "index_of", None)
    with pytest.raises(TypeError):
        reread.read_questions(RECORDS[:1], skip_bad_rows=True)
