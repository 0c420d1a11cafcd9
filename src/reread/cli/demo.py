"""The demo command: the main job, on the bundled sample."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

import reread
from reread.core import progress
from reread.core.errors import require_extra

SAMPLE = Path(reread.__file__).parent / "sample"
_BACKBONE = "google/flan-t5-small"


def demo(
    out: Annotated[Path | None, Option(help="Keep the trained reader in this folder.")] = None,
    backbone: Annotated[str, Option(help="The model to train.")] = _BACKBONE,
) -> None:
    """Train a small reader on the bundled sample, score it, and show an answer."""
    require_extra("train", "The demo")
    from reread.outputs.terminal import score_lines, show_answer

    progress.say(f"Training {backbone} with all three strategies, on the model-written stories in {SAMPLE}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        reader = reread.train(
            SAMPLE / "train.csv", out or scratch, backbone=backbone, strategies="sa,hl,bf", n_q=3, epochs=2
        )
        held_out = reread.read_questions(SAMPLE / "test.csv")
        print(f"On held-out stories (chance is 0.25): {score_lines(reread.evaluate(reader, held_out))}\n")
        print(f"{held_out[0].passage}\n")
        show_answer(held_out[0], reader.answer(held_out[0]))
