"""`load`: from names, folders and settings to a reader."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from reread.core.errors import RereadError, unknown
from reread.core.files import StrPath
from reread.core.hub import is_url
from reread.core.settings import EngineConfig, HardwareConfig, ReadingConfig, parse_strategies
from reread.engines.http.api_keys import check_one_host
from reread.evidence import METHODS, explainer_for
from reread.formats import Data, read_items
from reread.formats.collection import sample
from reread.formats.options import ReadOptions
from reread.reader import saved
from reread.reader.default import default_model
from reread.reader.models import Model, open_model
from reread.reader.origin import Origin
from reread.reader.reader import Reader
from reread.scorers.base import Scorer, in_chunks
from reread.scorers.ensemble import Ensemble
from reread.scorers.skimming import Skimmer, for_skimming
from reread.selection.corpus import Corpus, open_corpus
from reread.strategies.back_and_forth import reverse
from reread.tasks import Task
from reread.tasks.labelling import Labelling
from reread.tasks.zero_shot import Acceptability, heuristic

logger = logging.getLogger(__name__)

_ENOUGH_FOR_A_THRESHOLD = 1000


def load(
    model: StrPath | Sequence[StrPath] | None = None,
    *,
    strategies: str | None = None,
    focus: int | None = None,
    window: int | None = None,
    search: str | None = None,
    corpus: StrPath | None = None,
    zero_shot: str | None = None,
    threshold: float | Data | None = None,
    fast: bool = False,
    exact: bool = False,
    evidence: str | None = None,
    abstain: bool = False,
    scoring: str | None = None,
    served_model: str | None = None,
    requests: int = 4,
    device: str = "auto",
    threads: int = 0,
    plain: bool = False,
) -> Reader:
    """A saved reader, or an untrained backbone by its folder, hub name or `name@revision`.

    Several make an ensemble, and none gives Flan-T5-large. An untrained Flan-T5 runs in int8 on a CPU
    unless `exact`. `fast` skims and rereads only where unsure, runs a saved Flan-T5 in int8 too, and with
    no model takes Flan-T5-base. `plain` turns the exact fast paths off.

    The URL of an OpenAI-compatible server may stand for a model: `served_model` says which of its own, and
    `requests` how many are sent side by side. An untrained causal model has a `scoring` of "letters" or
    "likelihood".

    `evidence` is "attention", "ablation" or "overlap". With `abstain`, answers gain `support`, and nothing
    is chosen where the passage does not say.

    `strategies="bf"` adds a backward pass of the same encoder-decoder. `focus` and `window` override
    how many tokens of the passage, and in all, the reader takes in. A longer passage has a `search` by
    "meaning" or by "words". Questions with no passage are
    answered from `corpus`: an index, or text to be indexed on first use. `zero_shot` names one of GPT's
    heuristics for a causal model; acceptability needs a `threshold`, or labelled examples to fit one on.
    """
    hardware = HardwareConfig(device=device, threads=threads, plain=plain)
    asking = EngineConfig(scoring=scoring, served_model=served_model, requests=requests)
    overrides = {"focus": focus, "window": window, "search": search}
    changes = {name: value for name, value in overrides.items() if value is not None}
    ReadingConfig().updated(changes)  # a wrong value should not cost a download
    wanted = parse_strategies(strategies or "none")
    if wanted - {"bf"}:
        raise RereadError("Only bf can be added when answering: hl and sa are learnt, with `reread train`.")
    if evidence not in (None, *METHODS):
        raise unknown("kind of evidence", str(evidence), METHODS)
    if model is None and zero_shot:
        raise RereadError("A zero-shot heuristic needs a causal model. Name one with --model.")
    given = default_model(fast=fast) if model is None else model
    names = list(map(str, given)) if isinstance(given, list | tuple) else [str(given)]
    if served_model and not any(map(is_url, names)):
        raise RereadError("--served-model names one of a server's models. Give its address with --model.")
    check_one_host(names)
    parts = [saved.describe(name, verify=True) for name in names]
    whole = _joined(parts, zero_shot, threshold)
    if isinstance(whole.task, Labelling) and (wanted or focus or corpus or fast or evidence or abstain):
        raise RereadError(
            "--strategies, --focus, --corpus, --fast, --evidence and --abstain are for multiple choice, "
            f"not {whole.task.name}."
        )
    index = open_corpus(corpus) if corpus else None
    # A saved reader gives the scores that it always gave, unless it is asked to be fast.
    is_exact = {p: exact or plain or (part.is_saved and not fast) for part in parts for p, _ in part.members}
    models = {
        place: open_model(place, whole.task, hardware, asking.updated({"exact": bool(own)}))
        for place, own in is_exact.items()
    }
    precisions = sorted({own.precision for own in models.values()})
    if fast and not exact and "fp32" in precisions:
        logger.warning("This fast reader only skims: int8 is for the Flan-T5 family, on a CPU.")
    members = [(place, how.updated(changes)) for place, how in whole.members]
    members += _backward(members, models) if wanted else []
    ensemble = Ensemble([models[place].member(how, index) for place, how in members], whole.temperature)
    settled = [(place, own.reading) for (place, _), own in zip(members, ensemble.members, strict=True)]
    whole = replace(whole, members=settled, task=_with_threshold(whole.task, ensemble, threshold))
    pinned = [models[name].name if name in models else name for name in names]
    readings = [dict(how) for _, how in settled]
    scored_by = [readings, whole.temperature, fast, index.digest if index else None]
    reader = Reader(
        _skimmer(ensemble, settled, models, index) if fast else ensemble,
        whole,
        lambda place, folder: models[place].save(folder),
        Origin(pinned, " and ".join(precisions), scored_by),
        explainer_for(ensemble, evidence),
        next((own.generator for own in models.values() if own.generator), None),
    )
    if abstain and not reader.can.judge_alone:
        logger.warning("This reader cannot judge an option alone, so its support is only its probability.")
    return reader.abstaining() if abstain else reader


def _joined(
    parts: Sequence[saved.Description], zero_shot: str | None, threshold: object
) -> saved.Description:
    if not parts:
        raise RereadError("Give at least one model to load.")
    if (zero_shot == "acceptability") != (threshold is not None):
        raise RereadError(
            "--zero-shot acceptability, and nothing else, takes --threshold: a mean token log-probability "
            "such as -5.5, or a file of labelled sentences to fit one on."
        )
    if not zero_shot and any(part.task != parts[0].task for part in parts):
        raise RereadError("The members of an ensemble must have the same task, with the same labels.")
    return saved.Description(
        [member for part in parts for member in part.members],
        [run for part in parts for run in part.history],
        frozenset().union(*(part.passages for part in parts)),
        heuristic(zero_shot) if zero_shot else parts[0].task,
        1.0 if zero_shot else fmean(part.temperature for part in parts),
        corpus=next((part.corpus for part in parts if part.corpus), None),
    )


def _backward(members: saved.Members, models: Mapping[str, Model]) -> saved.Members:
    """The members that are missing, for every order to have its reverse."""
    orders = {how.order for _, how in members}
    alone = [(place, how) for place, how in members if reverse(how.order) not in orders]
    if not all(models[place].member(how, None).can.reverse for place, how in alone):
        raise RereadError("This model reads in one order only. Train a pair with --strategies bf.")
    return [(place, how.updated({"order": reverse(how.order)})) for place, how in alone]


def _skimmer(
    whole: Ensemble, members: saved.Members, models: Mapping[str, Model], index: Corpus | None
) -> Skimmer:
    skimming = [models[place].member(for_skimming(how), index) for place, how in members]
    return Skimmer(Ensemble(skimming, whole.temperature), whole)


def _with_threshold(task: Task, scorer: Scorer, given: float | Data | None) -> Task:
    if given is None or not isinstance(task, Acceptability):
        return task
    if isinstance(given, int | float):
        return replace(task, threshold=float(given))
    examples = task.keyed(read_items(given, "classification", ReadOptions(), "train"))
    examples = sample(examples, _ENOUGH_FOR_A_THRESHOLD)
    task = task.fitted(
        examples, [own.logits[0] for chunk in in_chunks(examples) for own in scorer.score(chunk)]
    )
    logger.info(f"The threshold is {task.threshold:.3f}, fitted on {len(examples):,} sentences.")
    return task
