"""The train command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import reread
from reread import progress
from reread.cli.flags import (
    AsJson,
    CorpusPath,
    Device,
    Focus,
    Overwrite,
    Resume,
    Threads,
    Window,
    file_flags,
    given,
    practice_flags,
    with_flags,
)
from reread.cli.output import print_records
from reread.saved import WORKSPACE
from reread.settings import DEFAULT_BACKBONE


def _run_flags(
    dev: Annotated[
        Path | None, Option(help="Questions to choose the checkpoint on. [default: held out]")
    ] = None,
    dev_split: Annotated[str | None, Option(help="The split of --dev, or of DATA, to use for that.")] = None,
    dev_limit: Annotated[int | None, Option(help="Take only the first N dev questions.")] = None,
    hold_out: Annotated[
        float | None, Option(help="The share to hold out. [default: 0.15, at most 300]")
    ] = None,
    backbone: Annotated[
        str | None,
        Option(help=f"A hub name, a model's folder or a saved reader. [default: {DEFAULT_BACKBONE}]"),
    ] = None,
    strategies: Annotated[str | None, Option(help="Some of sa,hl,bf, or none. [default: hl]")] = None,
    minutes: Annotated[float | None, Option(help="Shorten the run to fit this many minutes.")] = None,
    seed: Annotated[int | None, Option(help="[default: 0]")] = None,
    members: Annotated[
        int | None, Option(help="The size of the ensemble. [default: 1, or 2 with bf]")
    ] = None,
    corpus: CorpusPath = None,
    practice_text: Annotated[
        Path | None, Option(help="Text for sa. [default: the training passages]")
    ] = None,
    focus: Focus = None,
    window: Window = None,
    order: Annotated[str | None, Option(help="'dq$o', 'o$qd', 'qd$o', 'o$dq', 'd$qo' or 'oq$d'.")] = None,
    highlight: Annotated[str | None, Option(help="separate, paper, question, option or none.")] = None,
) -> dict[str, Any]:
    return given(locals())


def _learning_flags(
    epochs: Annotated[float | None, Option(help="[default: 2, or 1 for an encoder-decoder]")] = None,
    batch: Annotated[int | None, Option(help="Questions a step. [default: 8]")] = None,
    rate: Annotated[float | None, Option(help="The backbone's peak learning rate.")] = None,
    new_rate: Annotated[float | None, Option(help="The peak rate of the head and the new vectors.")] = None,
    warmup: Annotated[float | None, Option(help="The share of steps in which the rate rises.")] = None,
    weight_decay: Annotated[float | None, Option(help="[default: 0.01]")] = None,
    lm_weight: Annotated[
        float | None, Option(help="The weight of the LM loss; the paper has 2. [default: 0]")
    ] = None,
    dropout: Annotated[float | None, Option(help="In the backbone and on the head. [default: 0]")] = None,
    embedding_dropout: Annotated[float | None, Option(help="On the input vectors.")] = None,
    freeze_embeddings: Annotated[bool | None, Option(help="[default: frozen]")] = None,
    lora: Annotated[
        int | None, Option(help="Rank of LoRA; 0 for none. [default: 16 for large models]")
    ] = None,
    device: Device = None,
    threads: Threads = None,
    max_tokens: Annotated[
        int | None, Option(help="Tokens in one backward pass. Lower it to save memory.")
    ] = None,
    gradient_checkpointing: Annotated[bool | None, Option(help="[default: where it is needed]")] = None,
    checkpoint_seconds: Annotated[
        float | None, Option(help="Time between checkpoints. [default: 120]")
    ] = None,
) -> dict[str, Any]:
    return given(locals())


@with_flags(run=_run_flags, learning=_learning_flags, practice=practice_flags, files=file_flags)
def train(
    data: Annotated[Path, Argument(help="Keyed questions, or a .toml recipe.", show_default=False)],
    out: Annotated[Path, Option(help="The folder for the reader.")],
    resume: Resume = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    **groups: dict[str, Any],
) -> None:
    """Train a reader, and save it in a folder."""
    settings = {name: value for group in groups.values() for name, value in group.items()}
    try:
        reader = reread.train(data, out, resume=resume, overwrite=overwrite, **settings)
    except (KeyboardInterrupt, OSError):
        if (out / WORKSPACE).exists():
            progress.say("Training stopped. The same command with --resume goes on from the last checkpoint.")
        raise
    result = reader.history[-1]
    if not progress.is_shown():  # another process of the same launch prints it
        return
    if as_json:
        print_records([result])
    else:
        print(result["summary"])
