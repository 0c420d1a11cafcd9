"""The reader: a scorer and an explainer. It is all that the audit, the quiz and the server see."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, cast, overload

from reread.core.choosing import choose, probabilities
from reread.core.errors import RereadError, check_version, unknown
from reread.core.example import Example, Prediction
from reread.core.files import Fields, StrPath
from reread.core.question import RECORD_VERSION, Answer, Question
from reread.evidence.base import Explainer
from reread.evidence.overlap import by_overlap
from reread.reader import saved
from reread.reader.journal import Origin
from reread.scorers.base import Scored, Scorer, in_chunks
from reread.tasks.labelling import Labelling

logger = logging.getLogger(__name__)

_SHORTENED = {
    Question: "the passage is longer than the model's window, so its best sentences were read",
    Example: "the text is longer than the model's window, so its end was not read",
}


class Reader:
    """Answers questions. Get one from `reread.load` or `reread.train`."""

    def __init__(
        self,
        scorer: Scorer,
        description: saved.Description,
        save_model: saved.SaveModel,
        origin: Origin,
        explainer: Explainer = by_overlap,
    ) -> None:
        self.scorer, self.explainer, self.can = scorer, explainer, scorer.can
        self.description, self.origin = description, origin
        self._task, self._save_model = description.task, save_model

    def __repr__(self) -> str:
        return f"<Reader of {', '.join(self.origin.models)} in {self.origin.precision}>"

    @property
    def history(self) -> Sequence[Fields]:
        """A record of each training run that led to this reader, with its `summary` of dev scores."""
        return self.description.history

    @property
    def task(self) -> str:
        """The name of the task that it was trained for, or of its zero-shot heuristic."""
        return self._task.name

    @overload
    def answer(self, question: Example) -> Prediction: ...
    @overload
    def answer(self, question: Question | Fields | str | None = None, **given: object) -> Answer: ...
    def answer(self, question: object = None, **given: object) -> Answer | Prediction:
        """Give a `Question`, a dict of its fields, or the fields: `passage=`, `question=` and `options=`."""
        if given and isinstance(question, Question | Example | Mapping):
            raise RereadError(f"Give a whole {self._task.noun} or its fields, not both.")
        if given or question is None:
            question = given if question is None else {"question": question, **given}
        (answer,) = self.answer_all([cast(Question, question)])  # it checks what it is given
        return answer

    @overload
    def answer_all(self, questions: Iterable[Question | Fields]) -> Iterator[Answer]: ...
    @overload
    def answer_all(self, questions: Iterable[Example]) -> Iterator[Prediction]: ...
    def answer_all(self, questions: Iterable[object]) -> Iterator[Answer | Prediction]:
        """An answer for each question, or a prediction for each example: in order, as they come."""
        # A bad last question should not cost the wait for the rest, but a stream cannot be checked ahead.
        if isinstance(questions, Sequence):
            chunks = in_chunks(self.checked(questions), self.scorer.at_once)
        else:
            chunks = map(self.checked, in_chunks(questions, self.scorer.at_once))
        notes: Counter[str] = Counter()
        for chunk in chunks:
            for answer in map(self._answer, chunk, self.scorer.score(chunk)):
                notes.update(answer.warnings)
                notes[_SHORTENED[self._task.item]] += answer.shortened
                yield answer
        for note, count in (+notes).items():
            logger.warning(f"For {count} {self._task.noun}{'s' * (count > 1)}, {note}.")

    def probabilities(self, questions: Iterable[Question]) -> list[tuple[float, ...]]:
        """For questions that reread asks on its own account, which need no evidence and no notices."""
        return [
            probabilities(question, scored.logits)
            for chunk in in_chunks(questions)
            for question, scored in zip(chunk, self.scorer.score(chunk), strict=True)
        ]

    def checked(self, given: Iterable[object]) -> list[Any]:
        """Items of this reader's task, from themselves or from dicts. Each is one that it can answer."""
        items = [self._from_fields(item) if isinstance(item, Mapping) else item for item in given]
        for item in items:
            self._task.check(item)
            self.scorer.check(item)
        return items

    def require_questions(self, user: str) -> None:
        if self._task.item is not Question:
            raise RereadError(f"{user} needs a multiple-choice reader, and this one does {self.task}.")

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the reader to a folder, which `reread.load` opens wherever it is moved."""
        if self._task.by_likelihood:
            raise RereadError(
                "A zero-shot reader is its backbone and nothing more, so there is nothing to save."
            )
        saved.check_destination(Path(folder), overwrite=overwrite)
        saved.write(Path(folder), self.description, self._save_model)

    def _from_fields(self, record: Fields) -> object:
        given, known = dict(record), [field.name for field in fields(self._task.item)]
        check_version("The record", given.pop("format_version", RECORD_VERSION), RECORD_VERSION)
        for name in given.keys() - known:  # a misspelt "passage" must not be passed over
            raise unknown("field", str(name), known)
        if (needed := "options" if self._task.item is Question else "text") not in given:
            raise RereadError(f"The field {needed!r} is missing.")
        return self._task.item(**given)

    def _answer(self, item: Question | Example, scored: Scored) -> Answer | Prediction:
        if isinstance(item, Example):
            assert isinstance(self._task, Labelling)
            prediction = self._task.predict(item, scored.logits)
            return replace(prediction, shortened=scored.shortened, warnings=tuple(scored.warnings))
        chosen = choose(item, scored.logits)
        evidence = sorted(self.explainer(item, scored), key=lambda e: (e.option not in chosen, e.option))
        ways = {way: probabilities(item, logits) for way, logits in scored.directions.items()}
        return Answer(
            id=item.id,
            chosen=chosen,
            text=" | ".join(item.options[index] for index in chosen),
            probabilities=probabilities(item, scored.logits),
            evidence=tuple(evidence),
            forward=ways.get("forward", ()),
            backward=ways.get("backward", ()),
            shortened=scored.shortened,
            skimmed=scored.skimmed,
            warnings=tuple(scored.warnings),
        )
