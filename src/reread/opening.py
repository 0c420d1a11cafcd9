"""`load`: from names, folders and settings to a reader."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from reread import saved
from reread.errors import RereadError
from reread.evidence.corpus import open_corpus
from reread.files import StrPath
from reread.formats import Data, read_items
from reread.formats.collection import sample
from reread.formats.options import ReadOptions
from reread.model.loading import load_network
from reread.model.member import Member, in_chunks, read_together
from reread.reader import Reader
from reread.settings import DEFAULT_BACKBONE, Machine, parse_strategies
from reread.strategies.back_and_forth import reverse
from reread.tasks import Task
from reread.tasks.labelling import Labelling
from reread.tasks.zero_shot import Acceptability, heuristic

logger = logging.getLogger(__name__)

_ENOUGH_FOR_A_THRESHOLD = 1000


def load(
    model: StrPath | Sequence[StrPath] = DEFAULT_BACKBONE,
    *,
    strategies: str | None = None,
    focus: int | None = None,
    window: int | None = None,
    corpus: StrPath | None = None,
    zero_shot: str | None = None,
    threshold: float | Data | None = None,
    fast: bool = False,
    device: str = "auto",
    threads: int = 0,
    plain: bool = False,
) -> Reader:
    """A saved reader, or an untrained backbone by its hub name or folder. Several make an ensemble.

    `strategies="bf"` adds a backward pass of the same encoder-decoder. `focus` and `window` override
    how many tokens of the passage, and in all, the reader takes in. Questions with no passage are
    answered from `corpus`: an index, or text to be indexed on first use. `zero_shot` names one of GPT's
    heuristics for a causal model; acceptability needs a `threshold`, or labelled examples to fit one on.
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
    task = _task(descriptions, zero_shot, threshold)
    if isinstance(task, Labelling) and (wanted or focus or corpus or fast):
        raise RereadError(
            f"--strategies, --focus, --corpus and --fast are for multiple choice, not {task.name}."
        )
    networks = {place: load_network(place, machine) for place in dict(places)}
    for place, network in networks.items():
        if task.by_likelihood and network.family != "causal":
            raise RereadError(
                f"A zero-shot heuristic needs a causal model, and {place} is an {network.family}."
            )
        network.set_task(task if task.by_likelihood else network.task)
    if wanted:
        orders = {how.order for _, how in places}
        missing = [(place, how) for place, how in places if reverse(how.order) not in orders]
        if any(networks[place].family != "encoder-decoder" for place, _ in missing):
            raise RereadError("This model reads in one order only. Train a pair with --strategies bf.")
        places += [(place, replace(how, order=reverse(how.order))) for place, how in missing]
    members = [Member(networks[place], how, index) for place, how in places]
    for member in members:
        member.check_trained()
    if isinstance(task, Acceptability):
        _set_threshold(task, members, threshold)
    for network in networks.values() if fast else ():
        if reason := network.use_int8():
            logger.warning(f"This fast reader only skims: {reason}.")
    history = [run for found in descriptions for run in found.history]
    if not corpus and history and (used := history[-1]["stages"][-1].get("corpus")):
        logger.warning(f"This reader was trained with the corpus {used}, and has none now. Pass --corpus.")
    passages = (digest for found in descriptions for digest in found.passages)
    temperature = 1.0 if zero_shot else fmean(found.temperature for found in descriptions)
    return Reader(members, history, passages, skim=fast, temperature=temperature)


def _task(descriptions: Sequence[saved.Description], zero_shot: str | None, threshold: object) -> Task:
    if (zero_shot == "acceptability") != (threshold is not None):
        raise RereadError(
            "--zero-shot acceptability, and nothing else, takes --threshold: a mean token log-probability "
            "such as -5.5, or a file of labelled sentences to fit one on."
        )
    if zero_shot:
        return heuristic(zero_shot)
    if any(found.task != descriptions[0].task for found in descriptions):
        raise RereadError("The members of an ensemble must have the same task, with the same labels.")
    return descriptions[0].task


def _set_threshold(task: Acceptability, members: Sequence[Member], given: Any) -> None:
    if isinstance(given, int | float):
        task = replace(task, threshold=float(given))
    else:
        examples = task.keyed(read_items(given, "classification", ReadOptions(), "train"))
        examples = sample(examples, _ENOUGH_FOR_A_THRESHOLD)
        verdicts = (verdict for chunk in in_chunks(examples) for verdict in read_together(members, chunk))
        task = task.fitted(examples, [verdict.logits[0] for verdict in verdicts])
        logger.info(f"The threshold is {task.threshold:.3f}, fitted on {len(examples):,} sentences.")
    for member in members:
        member.network.set_task(task)
