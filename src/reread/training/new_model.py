"""A new language model: random weights, and a tokenizer that is learnt from the text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import tokenizers
import torch
import transformers

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import fingerprint
from reread.core.writing import atomic_folder
from reread.formats import prose
from reread.formats.sources import File
from reread.model.loading import save_stock
from reread.model.lstm import LstmConfig
from reread.training.config import NewModelConfig, TrainingConfig

_END_OF_TEXT = "<|endoftext|>"
_BYTES = 256
_MODEL_TYPES = {"gpt": "openai-gpt", "gpt2": "gpt2", "lstm": LstmConfig.model_type}


def check_size(size: NewModelConfig) -> None:
    """Call it once the preset has filled in what the user left out."""
    if size.vocabulary <= _BYTES:
        raise RereadError(f"vocabulary must be more than the {_BYTES} bytes that it starts from.")
    if size.architecture != "lstm" and size.width % size.heads:
        raise RereadError(f"width ({size.width}) must be a multiple of heads ({size.heads}).")


def new_backbone(files: Sequence[File], digest: str, config: TrainingConfig, home: Path) -> str:
    """The folder of a new model under `home`. It is made once, so that a resumed run finds the same."""
    size = config.part(NewModelConfig)
    folder = home / fingerprint(digest, dict(size), config.window, config.seed)
    if not (folder / "config.json").exists():
        texts = (paragraph for file in files for paragraph in prose.paragraphs(file))
        tokenizer = learn_tokenizer(texts, size.vocabulary)
        model = random_model(size, len(tokenizer), config.window, config.seed)
        progress.say(f"A new model of {model.num_parameters():,} parameters, with {len(tokenizer):,} tokens.")
        with atomic_folder(folder, "config.json") as scratch:
            save_stock(model, tokenizer, scratch)
    return str(folder)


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


def random_model(
    size: NewModelConfig, vocabulary: int, positions: int, seed: int
) -> transformers.PreTrainedModel:
    sizes = {"vocab_size": vocabulary, "hidden_size": size.width, "max_position_embeddings": positions}
    if size.architecture == "lstm":
        sizes |= {"units": size.units}
    else:
        sizes |= {"num_hidden_layers": size.layers, "num_attention_heads": size.heads}
    config = transformers.AutoConfig.for_model(
        _MODEL_TYPES[size.architecture], bos_token_id=0, eos_token_id=0, **sizes
    )
    torch.manual_seed(seed)
    return transformers.AutoModelForCausalLM.from_config(config)
