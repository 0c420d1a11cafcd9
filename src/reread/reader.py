"""The reader: load, answer, save. An ensemble is a reader too."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reread import saved
from reread.choosing import choose, probabilities
from reread.errors import RereadError, excerpt
from reread.evidence.corpus import open_corpus
from reread.files import StrPath
from reread.model.loading import load_network, save_network
from reread.model.member import Member, Verdict, in_chunks, read_together
from reread.question import Answer, Question
from reread.settings import DEFAULT_BACKBONE, Machine, parse_strategies
from reread.skimming import Skimmer
from reread.strategies.back_and_forth import reverse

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
    ) -> None:
        self._members, self._history, self._passages = members, history, frozenset(passages)
        self._read = Skimmer(members).read if skim else partial(read_together, members)

    @property
    def history(self) -> Sequence[Mapping[str, Any]]:
        """A record of each training run that led to this reader, with its `summary` of dev scores."""
        return self._history

    def answer(self, question: Question) -> Answer:
        (answer,) = self.answer_all([question])
        return answer

    def answer_all(self, questions: Iterable[Question]) -> Iterator[Answer]:
        """An answer for each question, in order, as they come."""
        # A bad last question should not cost the wait for the rest, but a stream cannot be checked ahead.
        if checked := isinstance(questions, Sequence):
            self._check(questions)
        notes: Counter[str] = Counter()
        for chunk in in_chunks(questions):
            if not checked:
                self._check(chunk)
            for answer in map(self._answer, chunk, self._read(chunk)):
                notes.update(answer.warnings + (_SHORTENED,) * answer.shortened)
                yield answer
        for note, count in notes.items():
            logger.warning(f"For {count} question{'s' * (count > 1)}, {note}.")

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the reader to a folder, which `reread.load` opens wherever it is moved."""
        saved.check_destination(Path(folder), overwrite=overwrite)
        networks = {str(id(member.network)): member.network for member in self._members}
        members = [(str(id(member.network)), member.reading) for member in self._members]
        description = saved.Description(members, self._history, self._passages)
        saved.write(Path(folder), description, lambda key, path: save_network(networks[key], path))

    def _answer(self, question: Question, verdict: Verdict) -> Answer:
        chosen, shown = choose(question, verdict.logits), verdict.encodings[0]
        return Answer(
            id=question.id,
            chosen=chosen,
            probabilities=probabilities(question, verdict.logits),
            evidence=tuple(sorted(shown.evidence, key=lambda item: (item.option not in chosen, item.option))),
            shortened=any(encoded.shortened for encoded in verdict.encodings),
            skimmed=verdict.skimmed,
            warnings=tuple(self._members[0].layout.warnings(question, shown)),
        )

    def _check(self, questions: Iterable[Question]) -> None:
        for question in questions:
            if not isinstance(question, Question):
                raise RereadError(f"Expected a reread.Question, not {excerpt(question)}.")
            for member in self._members:
                _check_trained(member, question)
                member.layout.check(question)


_SHORTENED = "the passage is longer than the model's window, so its best sentences were read"


def load(
    model: StrPath | Sequence[StrPath] = DEFAULT_BACKBONE,
    *,
    strategies: str | None = None,
    focus: int | None = None,
    window: int | None = None,
    corpus: StrPath | None = None,
    fast: bool = False,
    device: str = "auto",
    threads: int = 0,
    plain: bool = False,
) -> Reader:
    """A saved reader, or an untrained backbone by its hub name or folder. Several make an ensemble.

    `strategies="bf"` adds a backward pass of the same encoder-decoder. `focus` and `window` override
    how many tokens of the passage, and in all, the reader takes in. Questions with no passage are
    answered from `corpus`: an index, or text to be indexed on first use.
    `fast` skims, rereads only where unsure, and runs Flan-T5 in int8. `plain` turns the exact fast paths off.
    """
    machine = Machine(device=device, threads=threads, plain=plain)
    wanted = parse_strategies(strategies or "none")
    if wanted - {"bf"}:
        raise RereadError("Only bf can be added when answering: hl and sa are learnt, with `reread train`.")
    models = list(model) if isinstance(model, list | tuple) else [model]
    if not models:
        raise RereadError("Give at least one model to load.")
    descriptions = [saved.describe(str(name)) for name in models]
    changes = {name: value for name, value in {"focus": focus, "window": window}.items() if value is not None}
    places = [(place, how.updated(changes)) for found in descriptions for place, how in found.members]
    index = open_corpus(corpus) if corpus else None
    networks = {place: load_network(place, machine) for place in dict(places)}
    if wanted:
        orders = {how.order for _, how in places}
        missing = [(place, how) for place, how in places if reverse(how.order) not in orders]
        if any(networks[place].family != "encoder-decoder" for place, _ in missing):
            raise RereadError("This model reads in one order only. Train a pair with --strategies bf.")
        places += [(place, replace(how, order=reverse(how.order))) for place, how in missing]
    members = [Member(networks[place], how, index) for place, how in places]
    for member in members:
        _check_trained(member)
    for network in networks.values() if fast else ():
        if reason := network.use_int8():
            logger.warning(f"This fast reader only skims: {reason}.")
    history = [run for found in descriptions for run in found.history]
    if not corpus and history and (used := history[-1]["stages"][-1].get("corpus")):
        logger.warning(f"This reader was trained with the corpus {used}, and has none now. Pass --corpus.")
    return Reader(
        members, history, (digest for found in descriptions for digest in found.passages), skim=fast
    )


def _check_trained(member: Member, question: Question | None = None) -> None:
    if reason := member.network.cannot_answer(member.reading, question):
        name = member.network.backbone.name_or_path
        raise RereadError(
            f"{name} must be trained first: {reason}. Use `reread train DATA --backbone {name}`."
        )
