import json

import pytest
from scipy import stats

from reread import Question, RereadError, read_questions
from reread.evaluation.predictions import read_choices
from reread.metrics.choices import score
from reread.metrics.statistics import mcnemar, paired_test, wilson_interval


@pytest.mark.parametrize(("right", "n"), [(522, 600), (0, 5), (1, 1)])
def test_the_interval_is_wilsons(right, n):
    assert wilson_interval(right, n) == pytest.approx(
        tuple(stats.binomtest(right, n).proportion_ci(method="wilson"))
    )


def test_the_paired_test_is_the_exact_binomial():
    first, second = [True] * 9 + [False] * 3 + [True] * 20, [False] * 9 + [True] * 23
    assert mcnemar(first, second) == pytest.approx(stats.binomtest(3, 12).pvalue)
    assert mcnemar(first, first) == 1


def test_the_interval_of_a_difference_is_agresti_and_mins():
    """Wald's interval, after half a question is added to each of the four cells."""
    first, second = [True] * 9 + [False] * 3 + [True] * 20, [False] * 9 + [True] * 23
    won, lost = 9.5 / 34, 3.5 / 34
    expected = stats.norm.interval(0.95, won - lost, ((won + lost - (won - lost) ** 2) / 34) ** 0.5)
    found = paired_test(first, second)
    assert found["interval"] == pytest.approx(expected)
    assert (found["only_first"], found["only_second"], found["difference"]) == (9, 3, 6 / 32)


def _predicted(path, key, values, names):
    path.write_text("\n".join(json.dumps({"id": n, key: v}) for n, v in zip(names, values, strict=True)))
    return ["--predictions", path]


def test_two_files_of_predictions_are_paired_by_id(cli, tmp_path):
    names = [f"q{number}" for number in range(10)]
    questions = [Question(id=name, options=["a", "b"], correct=[0]) for name in names]
    (data := tmp_path / "data.jsonl").write_text("\n".join(json.dumps(q.to_record()) for q in questions))
    good = _predicted(tmp_path / "good.jsonl", "chosen", [[0]] * 9 + [[1]], names)
    poor = _predicted(tmp_path / "poor.jsonl", "chosen", [[1]] + [[0]] * 2 + [[1]] * 7, names[::-1])
    (record,) = cli("eval", data, *good, *poor, "--json").records
    assert (record["first"]["accuracy"], record["second"]["accuracy"]) == (0.9, 0.2)
    assert (record["only_first"], record["only_second"], record["p"]) == (7, 0, 2 / 2**7)
    assert "-0.700" in (said := cli("eval", data, *poor, *good).out) and "beyond noise" in said
    assert "within noise" in cli("eval", data, *good, *good).out
    assert "there are 3" in cli("eval", data, *good, *poor, *good).err


def test_classes_are_paired_and_numbers_are_not(cli, tmp_path):
    def compared(task, keys, guesses):
        rows = (
            json.dumps({"id": n, "text": n, "second": n, "label": k})
            for n, k in zip("abc", keys, strict=True)
        )
        (tmp_path / "data.jsonl").write_text("\n".join(rows))
        files = _predicted(tmp_path / "1.jsonl", "label", keys, "abc")
        files += _predicted(tmp_path / "2.jsonl", "label", guesses, "abc")
        return cli("eval", tmp_path / "data.jsonl", "--task", task, *files, "--json")

    assert compared("entailment", ["yes", "no", "no"], ["Yes", "yes", "no"]).records[0]["only_first"] == 1
    assert "these are numbers" in compared("similarity", [0.5, 1.5, 4.2], [1.1, 2.0, 3.0]).err


def test_overall_accuracy_is_per_question_not_per_group():
    questions = [
        Question(options=["a", "b"], correct=[0], group=group) for group in ("middle", "high", "high", "high")
    ]
    record = score(questions, [[0], [1], [1], [1]])
    assert (record["n"], record["accuracy"]) == (4, 0.25)
    assert {name: (group["n"], group["accuracy"]) for name, group in record["groups"].items()} == {
        "high": (3, 0),
        "middle": (1, 1),
    }


def test_several_right_answers_by_hand():
    questions = [Question(options=list("abc"), correct=key, multiple=True) for key in ([0, 1], [], [2])]
    record = score(questions, [[0], [], [0, 2]])
    assert [record[name] for name in ("f1m", "f1a", "em")] == pytest.approx([5 / 6, 2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("human-01", [0.864403, 0.837672, 0.565582]),
        ("simpleLR", [0.665343, 0.631765, 0.117524]),
        ("allOnes", [0.610012, 0.599451, 0.008395]),
    ],
)
def test_multircs_published_scores_are_reproduced(data, cli, name, expected):
    predictions = data / "multirc" / "baseline-scores" / f"{name}.json"
    (record,) = cli(
        "eval", data / "multirc" / "dev_83-fixedIds.json", "--predictions", predictions, "--json"
    ).records
    assert [round(record[key], 6) for key in ("f1m", "f1a", "em")] == expected


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([{"id": "q1", "chosen": [0]}], "no prediction for 1 of 2 questions, such as 'q2'"),
        ([{"id": "q1", "chosen": [0]}] * 2, "line 2: The id 'q1' is there twice"),
        ([{"id": "q1", "chosen": [2]}], "from 0 to 1"),
        ([{"id": "q1", "chosen": "B"}], "a list of indices"),
        ([{"id": "q1"}], "'chosen' is missing"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(tmp_path, lines, message):
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(RereadError, match=message):
        read_choices(tmp_path / "p.jsonl", read_questions([{"options": ["a", "b"], "correct": [0]}] * 2))
