"""From a name to a model that is ready to score. A new kind of engine is one more line in `_ENGINES`."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reread.core.errors import RereadError
from reread.core.files import ADDED_WEIGHTS
from reread.core.hub import is_url
from reread.core.settings import EngineConfig, HardwareConfig, ReadingConfig
from reread.engines.base import Engine, TextGenerator
from reread.engines.onnx import t5_engine
from reread.prompts.wording import has_wording, wording_of
from reread.scorers.base import Member
from reread.scorers.prompted import Prompted
from reread.selection.corpus import Corpus
from reread.tasks import CHOICE, Task

if TYPE_CHECKING:
    from reread.model.causal import Causal

logger = logging.getLogger(__name__)


def _served(place: str, _: HardwareConfig, asking: EngineConfig) -> Engine | None:
    if not is_url(place):
        return None
    from reread.engines.http.served import ServedEngine

    return ServedEngine(place, asking)


# Each is asked in turn, and gives None for a model that is not its own. What is left goes to torch.
_ENGINES: list[Callable[[str, HardwareConfig, EngineConfig], Engine | None]] = [
    _served,
    t5_engine.open_engine,
]


class Model(NamedTuple):
    name: str  # with its revision
    precision: str
    member: Callable[[ReadingConfig, Corpus | None], Member]
    save: Callable[[Path], None]
    generator: TextGenerator | None = None


def open_model(place: str, task: Task, hardware: HardwareConfig, asking: EngineConfig) -> Model:
    for open_engine in _ENGINES if task == CHOICE else ():
        if engine := open_engine(place, hardware, asking):
            return _prompted(engine, partial(_copy, engine.name))
    return _in_torch(place, task, hardware, asking)


def _prompted(engine: Engine, save: Callable[[Path], None]) -> Model:
    return Model(
        engine.name,
        engine.precision,
        partial(Prompted, engine),
        save,
        engine if isinstance(engine, TextGenerator) else None,
    )


def _in_torch(place: str, task: Task, hardware: HardwareConfig, asking: EngineConfig) -> Model:
    from reread.engines.torch.encoder_decoder import TorchEngine
    from reread.model.causal import Causal
    from reread.model.encoder_decoder import EncoderDecoder
    from reread.model.loading import load_network, save_network
    from reread.scorers.network import NetworkScorer

    network = load_network(place, hardware, rounded=task == CHOICE and not asking.exact)
    if task.by_likelihood:
        if not network.predicts_text:
            raise RereadError(
                f"A zero-shot heuristic needs a causal model, and {place} is an {network.family}."
            )
        network.set_task(task)
    save = partial(save_network, network)
    if isinstance(network, EncoderDecoder) and task == CHOICE:
        engine = TorchEngine(network)
        return _prompted(engine, save if engine.precision == "fp32" else partial(_copy, engine.name))
    if isinstance(network, Causal) and task == CHOICE and (lettered := _by_letter(network, asking.scoring)):

        def save_with_wording(folder: Path) -> None:
            save(folder)
            lettered.wording.save(folder)

        return _prompted(lettered, save_with_wording)

    def member(reading: ReadingConfig, corpus: Corpus | None) -> Member:
        scorer = NetworkScorer(network, reading, corpus)
        scorer.check_trained()
        return scorer

    return Model(network.source.pinned, "fp32", member, save)


def _by_letter(network: "Causal", scoring: str | None) -> Engine | None:
    """None where it is to be scored by likelihood. A saved reader is scored as it was when it was saved."""
    from reread.engines.torch.chat import ChatEngine

    folder = network.source.folder
    if network.trained or scoring == "likelihood":
        return None
    if has_wording(folder):
        return ChatEngine(network, wording_of(folder, is_saved=True))
    if scoring == "letters":
        return ChatEngine(network)
    if (folder / ADDED_WEIGHTS).exists() or not network.stock_tokenizer.chat_template:
        return None
    knows = (engine := ChatEngine(network)).knows_letters()
    how = "by letter" if knows else "by likelihood, since it failed a few easy questions by letter"
    logger.info(f"{network.source.name} is scored {how}. --scoring overrides that.")
    return engine if knows else None


def _copy(name: str, folder: Path) -> None:
    """A model that answers in rounded weights is saved with its whole ones."""
    from reread.model.loading import load_network, save_network

    save_network(load_network(name, HardwareConfig(device="cpu")), folder)
