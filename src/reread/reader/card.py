"""The model card that is saved with a reader: what it was trained on, how, and its learning curve."""

from collections.abc import Sequence
from pathlib import Path

from reread.core.files import Fields
from reread.core.writing import write_lines
from reread.metrics.plots import learning_curves


def write_card(folder: Path, runs: Sequence[Fields], **about: object) -> None:
    """`about` has a reader's `task` and `members`, or a language model's `parameters`."""
    from huggingface_hub import ModelCard, ModelCardData

    bases = [run["backbone"].partition("@")[0] for run in runs if run.get("revision")]
    data = ModelCardData(language="en", library_name="reread", base_model=bases or None)
    template = Path(__file__).with_name("card.md").read_text(encoding="utf-8")
    ModelCard.from_template(data, None, template, runs=runs, **about).save(folder / "README.md")
    last_stages = runs[-1]["stages"] if runs else []
    if drawn := [stage for stage in last_stages if stage.get("curve")]:
        write_lines(folder / "learning-curve.svg", [learning_curves(drawn)])
