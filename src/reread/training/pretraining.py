"""Pre-training: a new language model from a folder of text, or more training for one that exists."""

from reread.core.errors import Remedy, RereadError, require_extra
from reread.core.files import Fields, StrPath
from reread.training.config import Place, parse_settings, settings_at


def pretrain(
    texts: StrPath,
    out: StrPath,
    *,
    preset: str | None = None,
    backbone: StrPath | None = None,
    snapshots: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    **settings: object,
) -> Fields:
    """Train a language model on a text file or a folder of them, and save it as a `transformers` folder.

    `preset` is "small" or "paper"; `backbone` continues a causal model instead. `snapshots` keeps the model
    at each evaluation. Returns the run's record, with its held-out perplexity. See docs/tasks.md.
    """
    require_extra("train", "Training")
    settings.update(preset=preset, backbone=backbone, snapshots=snapshots)
    config, _ = parse_settings(settings, Place.PRETRAIN)
    for name in settings_at(Place.PRESET_STAGE):
        if config.backbone and name in config.given():
            remedy = Remedy("{" + name + "} is for a new model. Leave out either that or {backbone}.")
            raise RereadError("A backbone is continued at the size that it has.", remedy)
    from reread.training import run

    with run.opened(out, config, resume=resume, overwrite=overwrite, quiet=quiet) as context:
        return run.train_language_model(texts, config, context)
