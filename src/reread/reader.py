"""The reader: answer and save. An ensemble is a reader too."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, overload

from reread import saved
from reread.choosing import choose, probabilities
from reread.errors import RereadError
from reread.example import Example, Prediction
from reread.files import StrPath
from reread.model.loading import save_network
from reread.model.member import Member, Verdict, in_chunks, read_together
from reread.question import Answer, Question
from reread.skimming import Skimmer
from reread.strategies.back_and_forth import average_logits, is_backward
from reread.tasks.labelling import Labelling

logger = logging.getLogger(__name__)


class Reader:
    """Answers questions. Get one from `reread.load` or `reread.train`."""

    def __init__(
        self,
        members: Sequence[Member],
        history: Sequence[dict[str, Any]] = (),
        passages: Iterable[str] = (),
        *,
        skim: bool = False,
        temperature: float = 1.0,
    ) -> None:
        self._members, self._history, self._passages = members, history, frozenset(passages)
        self._task, self._temperature = members[0].network.task, temperature
        self._read = Skimmer(members).read if skim else partial(read_together, members)

    @property
    def history(self) -> Sequence[Mapping[str, Any]]:
        """A record of each training run that led to this reader, with its `summary` of dev scores."""
        return self._history

    @property
    def task(self) -> str:
        """The name of the task that it was trained for, or of its zero-shot heuristic."""
        return self._task.name

    @overload
    def answer(self, question: Question) -> Answer: ...
    @overload
    def answer(self, question: Example) -> Prediction: ...
    def answer(self, question: Any) -> Any:
        (answer,) = self.answer_all([question])
        return answer

    @overload
    def answer_all(self, questions: Iterable[Question]) -> Iterator[Answer]: ...
    @overload
    def answer_all(self, questions: Iterable[Example]) -> Iterator[Prediction]: ...
    def answer_all(self, questions: Iterable[Any]) -> Iterator[Any]:
        """An answer for each question, or a prediction for each example: in order, as they come."""
        # A bad last question should not cost the wait for the rest, but a stream cannot be checked ahead.
        if checked := isinstance(questions, Sequence):
            self._check(questions)
        notes: Counter[str] = Counter()
        for chunk in in_chunks(questions):
            if not checked:
                self._check(chunk)
            for answer in map(self._answer, chunk, self._read(chunk)):
                notes.update(answer.warnings + (_SHORTENED[self._task.item],) * answer.shortened)
                yield answer
        for note, count in notes.items():
            logger.warning(f"For {count} {self._task.noun}{'s' * (count > 1)}, {note}.")

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the reader to a folder, which `reread.load` opens wherever it is moved."""
        if self._task.by_likelihood:
            raise RereadError(
                "A zero-shot reader is its backbone and nothing more, so there is nothing to save."
            )
        saved.check_destination(Path(folder), overwrite=overwrite)
        networks = {str(id(member.network)): member.network for member in self._members}
        members = [(str(id(member.network)), member.reading) for member in self._members]
        description = saved.Description(members, self._history, self._passages, self._task, self._temperature)
        saved.write(Path(folder), description, lambda key, path: save_network(networks[key], path))

    @property
    def _has_corpus(self) -> bool:
        return self._members[0].layout.corpus is not None

    @property
    def _judges_alone(self) -> bool:
        """Whether it can say of one option, with no others beside it, that it is right."""
        return all(member.network.family == "encoder-decoder" for member in self._members)

    def _require_questions(self, user: str) -> None:
        if self._task.item is not Question:
            raise RereadError(f"{user} needs a multiple-choice reader, and this one does {self.task}.")

    def _probabilities(self, questions: Sequence[Question]) -> list[tuple[float, ...]]:
        """For questions that reread asks on its own account, which need no evidence and no notices."""
        verdicts = (verdict for chunk in in_chunks(questions) for verdict in self._read(chunk))
        return [probabilities(q, self._cooled(v.logits)) for q, v in zip(questions, verdicts, strict=True)]

    def _cooled(self, logits: Sequence[float]) -> list[float]:
        return [logit / self._temperature for logit in logits]

    def _answer(self, question: Any, verdict: Verdict) -> Answer | Prediction:
        shown, logits = verdict.encodings[0], self._cooled(verdict.logits)
        notes: dict[str, Any] = {
            "shortened": any(encoded.shortened for encoded in verdict.encodings),
            "warnings": tuple(self._members[0].layout.warnings(question, shown)),
        }
        if isinstance(self._task, Labelling):
            return replace(self._task.predict(question, logits), **notes)
        chosen = choose(question, verdict.logits)
        notes |= self._directions(question, verdict)
        return Answer(
            id=question.id,
            chosen=chosen,
            probabilities=probabilities(question, logits),
            evidence=tuple(sorted(shown.evidence, key=lambda item: (item.option not in chosen, item.option))),
            skimmed=verdict.skimmed,
            **notes,
        )

    def _directions(self, question: Question, verdict: Verdict) -> dict[str, tuple[float, ...]]:
        found: dict[str, list[list[float]]] = {}
        for member, logits in zip(self._members, verdict.by_member, strict=True):
            found.setdefault("backward" if is_backward(member.reading.order) else "forward", []).append(
                logits
            )
        if len(found) < 2:
            return {}
        return {
            name: probabilities(question, self._cooled(average_logits(own))) for name, own in found.items()
        }

    def _check(self, questions: Iterable[Any]) -> None:
        for question in questions:
            self._task.check(question)
            for member in self._members:
                member.check_trained(question)
                member.layout.check(question)


_SHORTENED = {
    Question: "the passage is longer than the model's window, so its best sentences were read",
    Example: "the text is longer than the model's window, so its end was not read",
}
