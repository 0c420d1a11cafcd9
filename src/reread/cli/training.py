"""The commands that train: train and pretrain."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import reread
from reread.cli.flags import (
    AsJson,
    CorpusPath,
    Device,
    Focus,
    Overwrite,
    Resume,
    TaskName,
    Threads,
    Window,
    file_flags,
    given,
    practice_flags,
    with_flags,
)
from reread.cli.output import print_records
from reread.core import progress
from reread.core.files import Fields
from reread.core.settings import DEFAULT_BACKBONE, DEFAULT_CAUSAL_BACKBONE


def _run_flags(
    task: TaskName = None,
    predict: Annotated[str | None, Option(help="class or number. [default: by the labels]")] = None,
    metric: Annotated[str | None, Option(help="accuracy, f1 or matthews: it picks the checkpoint.")] = None,
    pretrained: Annotated[
        bool | None, Option(help="Start from the backbone's weights. [default: yes]")
    ] = None,
    transfer_layers: Annotated[
        int | None, Option(help="Keep only the embeddings and the first N layers.")
    ] = None,
    dev: Annotated[
        Path | None, Option(help="Questions to choose the checkpoint on. [default: held out]")
    ] = None,
    dev_split: Annotated[str | None, Option(help="The split of --dev, or of DATA, to use for that.")] = None,
    dev_limit: Annotated[int | None, Option(help="Take only the first N dev questions.")] = None,
    hold_out: Annotated[
        float | None, Option(help="The share to hold out. [default: 0.15, at most 300]")
    ] = None,
    fall_back: Annotated[
        bool | None, Option(help="Save the starting model if it does better on dev data. [default: yes]")
    ] = None,
    backbone: Annotated[
        str | None,
        Option(
            help="A hub name, a model's folder or a saved reader. "
            f"[default: {DEFAULT_BACKBONE}; for other tasks, {DEFAULT_CAUSAL_BACKBONE}]"
        ),
    ] = None,
    strategies: Annotated[
        str | None,
        Option(help="Some of sa,hl,bf, or none. [default: hl; sa too for an encoder with few questions]"),
    ] = None,
    members: Annotated[
        int | None, Option(help="The size of the ensemble. [default: 1, or 2 with bf]")
    ] = None,
    corpus: CorpusPath = None,
    practice_text: Annotated[
        Path | None, Option(help="Text for sa. [default: the training passages]")
    ] = None,
    focus: Focus = None,
    window: Window = None,
    order: Annotated[
        str | None,
        Option(help="Of document, question and option: 'dq$o', 'o$qd', 'qd$o', 'o$dq', 'd$qo' or 'oq$d'."),
    ] = None,
    highlight: Annotated[
        str | None, Option(help="The form of hl: mutual, separate, paper, question, option or none.")
    ] = None,
    new_rate: Annotated[float | None, Option(help="The peak rate of the head and the new vectors.")] = None,
    lm_weight: Annotated[float | None, Option(help="The weight of the LM loss. [default: 0]")] = None,
) -> dict[str, Any]:
    return given(locals())


def _learning_flags(
    minutes: Annotated[float | None, Option(help="Shorten the run to fit this many minutes.")] = None,
    seed: Annotated[
        int | None, Option(help="Of the first member; the others count on from it. [default: 0]")
    ] = None,
    epochs: Annotated[float | None, Option(help="Passes over the data; it may be a fraction.")] = None,
    steps: Annotated[int | None, Option(help="Updates, in place of --epochs.")] = None,
    batch: Annotated[int | None, Option(help="Questions, examples or spans a step.")] = None,
    evaluations: Annotated[int | None, Option(help="How often dev data is scored. 0: each epoch.")] = None,
    rate: Annotated[float | None, Option(help="The backbone's peak learning rate.")] = None,
    warmup: Annotated[float | None, Option(help="The share of steps in which the rate rises.")] = None,
    warmup_steps: Annotated[int | None, Option(help="The same, as a number of steps.")] = None,
    decay: Annotated[str | None, Option(help="linear or cosine: how the rate then falls.")] = None,
    weight_decay: Annotated[float | None, Option(help="Of the backbone's matrices. [default: 0.01]")] = None,
    dropout: Annotated[float | None, Option(help="In the backbone and on the head.")] = None,
    embedding_dropout: Annotated[float | None, Option(help="On the input vectors.")] = None,
    freeze_embeddings: Annotated[
        bool | None, Option(help="Keep the embeddings as they are. [default: if pre-trained]")
    ] = None,
    lora: Annotated[
        int | None, Option(help="Rank of LoRA; 0 for none. [default: 16 for large models]")
    ] = None,
    device: Device = None,
    threads: Threads = None,
    max_tokens: Annotated[
        int | None, Option(help="Tokens in one backward pass. Lower it to save memory.")
    ] = None,
    bfloat16: Annotated[bool | None, Option(help="Multiply in bf16. [default: where it is faster]")] = None,
    gradient_checkpointing: Annotated[
        bool | None, Option(help="Save memory by computing twice. [default: where needed]")
    ] = None,
    checkpoint_seconds: Annotated[
        float | None, Option(help="Time between checkpoints. [default: 120]")
    ] = None,
) -> dict[str, Any]:
    return given(locals())


@with_flags(run=_run_flags, learning=_learning_flags, practice=practice_flags, files=file_flags)
def train(
    data: Annotated[Path, Argument(help="Keyed questions, examples, or a .toml recipe.", show_default=False)],
    out: Annotated[Path, Option(help="The folder for the reader.")],
    resume: Resume = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    **groups: Fields,
) -> None:
    """Train a reader, and save it in a folder."""
    settings = {name: value for group in groups.values() for name, value in group.items()}
    with _resumable(out):
        reader = reread.train(data, out, resume=resume, overwrite=overwrite, **settings)
    _report(reader.history[-1], as_json)


def _pretraining_flags(
    preset: Annotated[str | None, Option(help="small or paper. [default: small]")] = None,
    backbone: Annotated[str | None, Option(help="Continue this causal model, in place of a new one.")] = None,
    architecture: Annotated[str | None, Option(help="gpt, gpt2 or lstm.")] = None,
    vocabulary: Annotated[int | None, Option(help="The most tokens that the tokenizer learns.")] = None,
    layers: Annotated[int | None, Option(help="Of the Transformer.")] = None,
    heads: Annotated[int | None, Option(help="Of the Transformer.")] = None,
    width: Annotated[int | None, Option(help="Of the embeddings and the states.")] = None,
    units: Annotated[int | None, Option(help="Of the LSTM.")] = None,
    window: Window = None,
    hold_out: Annotated[float | None, Option(help="The share to hold out. [default: 0.02]")] = None,
    snapshots: Annotated[
        bool | None, Option("--snapshots", help="Keep the model at each evaluation.")
    ] = None,
) -> dict[str, Any]:
    return given(locals())


@with_flags(model=_pretraining_flags, learning=_learning_flags)
def pretrain(
    texts: Annotated[Path, Argument(help="A text file, or a folder or archive of them.", show_default=False)],
    out: Annotated[Path, Option(help="The folder for the model.")],
    resume: Resume = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    *,
    model: Fields,
    learning: Fields,
) -> None:
    """Train a language model on plain text, for use as a backbone."""
    with _resumable(out):
        record = reread.pretrain(texts, out, resume=resume, overwrite=overwrite, **model, **learning)
    _report(record, as_json)


@contextmanager
def _resumable(out: Path) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError):
        from reread.reader.saved import WORKSPACE

        if (out / WORKSPACE).exists():
            progress.say("Training stopped. The same command with --resume goes on from the last checkpoint.")
        raise


def _report(record: Fields, as_json: bool) -> None:
    if not progress.is_shown():  # another process of the same launch prints it
        return
    if as_json:
        print_records([record])
    else:
        print(record["summary"])
