"""New language models: their sizes, their schedules, and a tokenizer learnt from the text."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import tokenizers
import torch
import transformers
from pydantic import model_validator

from reread.core import progress
from reread.core.errors import RereadError, unknown
from reread.core.files import Fields, fingerprint
from reread.core.settings import Config, Ensemble, Positive
from reread.core.validation import one_of
from reread.core.writing import atomic_folder
from reread.formats import prose
from reread.formats.sources import File
from reread.model.loading import save_stock
from reread.model.lstm import LstmConfig

_END_OF_TEXT = "<|endoftext|>"
_BYTES = 256
_SHARED = {"decay": "cosine", "freeze_embeddings": False, "embedding_dropout": 0.1, "lora": 0}

PRESETS: dict[str, dict[str, Any]] = {
    "small": _SHARED
    | {"architecture": "gpt2", "vocabulary": 4096, "layers": 4, "width": 192, "heads": 4, "units": 512}
    | {"window": 128, "batch": 16, "steps": 1400, "rate": 2e-3, "warmup": 0.1, "evaluations": 7},
    "paper": _SHARED
    | {"window": 512, "batch": 64, "epochs": 100, "rate": 2.5e-4, "warmup_steps": 2000, "dropout": 0.1},
}
_MODEL_TYPES = {"gpt": "openai-gpt", "gpt2": "gpt2", "lstm": LstmConfig.model_type}


class Dimensions(Config):
    """The size of a new model. The defaults are the paper's."""

    # "gpt" normalises after each block, as the paper does, and "gpt2" before it.
    architecture: Annotated[str, one_of("architecture", _MODEL_TYPES)] = "gpt"
    vocabulary: Positive = 40478  # at most: a small text may not have so many merges in it
    layers: Positive = 12
    width: Positive = 768
    heads: Positive = 12
    units: Positive = 2048  # of the LSTM, which has one layer

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.vocabulary <= _BYTES:
            raise RereadError(f"vocabulary must be more than the {_BYTES} bytes that it starts from.")
        if self.architecture != "lstm" and self.width % self.heads:
            raise RereadError(f"width ({self.width}) must be a multiple of heads ({self.heads}).")
        return self


def settings_of(preset: str, given: Fields) -> dict[str, Any]:
    """A preset's counts of steps give way where the caller says the same in epochs, or as a share."""
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    counts = {"epochs": "steps", "warmup": "warmup_steps"}
    return PRESETS[preset] | {count: 0 for other, count in counts.items() if other in given}


def new_backbone(files: Sequence[File], digest: str, settings: Fields, home: Path) -> Path:
    """Random weights, and a tokenizer for the text. It is made once, so that a resumed run finds the same."""
    shape, seed = Dimensions().updated(settings), Ensemble().updated(settings).seed
    folder = home / fingerprint(digest, dict(shape), settings["window"], seed)
    if not (folder / "config.json").exists():
        texts = (paragraph for file in files for paragraph in prose.paragraphs(file))
        tokenizer = learn_tokenizer(texts, shape.vocabulary)
        model = new_model(shape, len(tokenizer), settings["window"], seed)
        progress.say(f"A new model of {model.num_parameters():,} parameters, with {len(tokenizer):,} tokens.")
        with atomic_folder(folder, "config.json") as scratch:
            save_stock(model, tokenizer, scratch)
    return folder


def learn_tokenizer(texts: Iterable[str], vocabulary: int) -> transformers.PreTrainedTokenizerFast:
    """BPE over bytes, so that no character is unknown."""
    backend = tokenizers.Tokenizer(tokenizers.models.BPE())
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=True)
    backend.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=vocabulary,
        special_tokens=[_END_OF_TEXT],
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator(texts, trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token=_END_OF_TEXT, eos_token=_END_OF_TEXT
    )


def new_model(shape: Dimensions, vocabulary: int, positions: int, seed: int) -> transformers.PreTrainedModel:
    sizes = {"vocab_size": vocabulary, "hidden_size": shape.width, "max_position_embeddings": positions}
    if shape.architecture == "lstm":
        sizes |= {"units": shape.units}
    else:
        sizes |= {"num_hidden_layers": shape.layers, "num_attention_heads": shape.heads}
    config = transformers.AutoConfig.for_model(
        _MODEL_TYPES[shape.architecture], bos_token_id=0, eos_token_id=0, **sizes
    )
    torch.manual_seed(seed)
    return transformers.AutoModelForCausalLM.from_config(config)
