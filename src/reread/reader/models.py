"""From a name to a model that is ready to score. A new kind of engine is one more line in `_ENGINES`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reread.core.errors import RereadError
from reread.core.settings import Machine, Reading
from reread.engines import int8
from reread.engines.base import Engine
from reread.scorers.base import Member
from reread.scorers.prompted import Prompted
from reread.selection.corpus import Corpus
from reread.tasks import CHOICE, Task

# Each is asked in turn, and gives None for a model that is not its own. What is left goes to torch.
_ENGINES: list[Callable[[str, Machine, bool], Engine | None]] = [
    int8.open_engine,
]


class Model(NamedTuple):
    name: str  # with its revision
    precision: str
    member: Callable[[Reading, Corpus | None], Member]
    save: Callable[[Path], None]


def open_model(place: str, task: Task, machine: Machine, *, exact: bool) -> Model:
    for open_engine in _ENGINES if task == CHOICE else ():
        if engine := open_engine(place, machine, exact):
            return Model(
                engine.name, engine.precision, partial(Prompted, engine), partial(_copy, engine.name)
            )
    return _in_torch(place, task, machine, exact)


def _in_torch(place: str, task: Task, machine: Machine, exact: bool) -> Model:
    from reread.engines.pytorch import TorchEngine
    from reread.model.encoder_decoder import EncoderDecoder
    from reread.model.loading import load_network, save_network
    from reread.scorers.network import NetworkScorer

    network = load_network(place, machine, rounded=task == CHOICE and not exact)
    if task.by_likelihood:
        if not network.predicts_text:
            raise RereadError(
                f"A zero-shot heuristic needs a causal model, and {place} is an {network.family}."
            )
        network.set_task(task)
    save = partial(save_network, network)
    if isinstance(network, EncoderDecoder) and task == CHOICE:
        engine = TorchEngine(network)
        whole = save if engine.precision == "fp32" else partial(_copy, network.source.pinned)
        return Model(network.source.pinned, engine.precision, partial(Prompted, engine), whole)

    def member(reading: Reading, corpus: Corpus | None) -> Member:
        scorer = NetworkScorer(network, reading, corpus)
        scorer.check_trained()
        return scorer

    return Model(network.source.pinned, "fp32", member, save)


def _copy(name: str, folder: Path) -> None:
    """A model that answers in rounded weights is saved with its whole ones."""
    from reread.model.loading import load_network, save_network

    save_network(load_network(name, Machine(device="cpu")), folder)
