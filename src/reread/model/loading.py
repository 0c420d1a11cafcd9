"""Networks from a hub name or a folder, and back. No arbitrary object is unpickled, no remote code run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
)

from reread import tasks
from reread.errors import RereadError
from reread.model import device
from reread.model.causal import Causal
from reread.model.encoder import Encoder
from reread.model.encoder_decoder import EncoderDecoder
from reread.model.lstm import LstmConfig
from reread.model.network import Network
from reread.model.tokenizer import Tokenizer
from reread.settings import Machine

_ADDED = "reread.safetensors"


def load_network(name: str | Path, machine: Machine, seed: int = 0) -> Network:
    """A stock backbone, or one that `save_network` wrote."""
    where = device.prepare(machine)
    with _quiet(), _explained(str(name)):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        family, auto_class = _family(config, str(name))
        stock_tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        backbone, report = auto_class.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False, weights_only=True, output_loading_info=True
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise RereadError(f"{name} is damaged: it lacks {len(missing)} weights, such as {missing[0]}.")
        if len(stock_tokenizer) <= len(stock_tokenizer.all_special_ids) + 1:
            raise RereadError(f"{name} is damaged: it has no tokenizer (tokenizer.json).")
        network = family(backbone, Tokenizer(stock_tokenizer), plain=machine.plain)
        if (added := Path(name) / _ADDED).exists():
            with safe_open(added, "pt") as file:
                network.trained = file.metadata()["trained"] == "yes"
                network.set_task(tasks.from_record(json.loads(file.metadata().get("task", "null"))))
            network.added.load_state_dict(load_file(added))
        if not network.trained:
            network.initialise(seed)
    with device.memory_advice("Pass --device cpu, or choose a smaller model."):
        return network.to(where).eval()


def save_network(network: Network, folder: Path) -> None:
    """An ordinary `transformers` folder, with one more file for the added parameters."""
    save_stock(network.backbone, network.tokenizer.stock, folder)
    notes = {"trained": "yes" if network.trained else "no"}
    if network.task.outputs:
        notes["task"] = json.dumps(network.task.to_record())
    with write_errors():
        save_file(network.added.state_dict(), folder / _ADDED, notes)


def save_stock(model: Any, tokenizer: Any, folder: Path) -> None:
    with _quiet(), write_errors():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)


@contextmanager
def write_errors() -> Iterator[None]:
    """safetensors and tokenizers report a full disk in errors of their own."""
    try:
        yield
    except Exception as error:
        if isinstance(error, SafetensorError) or "os error" in str(error):
            raise OSError(str(error)) from error
        raise


def _family(config: Any, name: str) -> tuple[type[Network], Any]:
    if config.is_encoder_decoder:
        return EncoderDecoder, transformers.AutoModelForSeq2SeqLM
    if config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES:  # first, because BERT is in both lists
        return Encoder, transformers.AutoModel
    if config.model_type in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES or isinstance(config, LstmConfig):
        return Causal, transformers.AutoModelForCausalLM
    raise RereadError(f"{name} is a {config.model_type} model: not a causal, encoder or encoder-decoder LM.")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except RereadError:
        raise
    except Exception as error:  # the hub, transformers, tokenizers and safetensors each have their own kinds
        raise RereadError(_cause(name, error)) from error


def _cause(name: str, error: BaseException) -> str:
    said = next(iter(str(error).strip().splitlines()), type(error).__name__)
    if "trust_remote_code" in str(error):
        return f"{name} needs its own code to load, and reread never runs remote code."
    if Path(name).is_dir():
        return f"{name} is damaged, or is not a model folder: {said}"
    if Path(name).exists():
        return f"{name} is a file. Give the folder of a model, or its name on the Hugging Face hub."
    chain: list[BaseException] = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    kinds = {type(link).__name__ for link in chain}
    statuses = {getattr(getattr(link, "response", None), "status_code", None) for link in chain}
    if name.startswith((".", "/", "~")) or "HFValidationError" in kinds:
        return f"There is no folder {name}."
    if statuses & {401, 403, 404}:
        return f"Unknown model {name!r}: no folder and no public model on Hugging Face has that name."
    if kinds & {"LocalEntryNotFoundError", "OfflineModeIsEnabled", "ConnectError"}:
        return f"No network: {name!r} is not a folder and is not downloaded yet. Connect once to fetch it."
    return f"Could not load {name}: {said}"


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the notes and bars of `transformers` on loading and saving. Downloads still show theirs."""
    logging = transformers.utils.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
