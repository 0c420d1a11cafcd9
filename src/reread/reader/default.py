"""The model that answers when none is named."""

import logging

from reread.core import hub
from reread.core.errors import Remedy, RereadError
from reread.core.settings import DEFAULT_BACKBONE, DEFAULT_READER

logger = logging.getLogger(__name__)


def default_model(*, fast: bool) -> str:
    if fast:
        return DEFAULT_BACKBONE
    if not has_default():
        _download()
    return DEFAULT_READER


def has_default() -> bool:
    return hub.downloaded(DEFAULT_READER) is not None


def _download() -> None:
    try:
        source = hub.locate(DEFAULT_READER)
        logger.warning(
            "Downloading %s, 3.1 GB, once. %s",
            DEFAULT_READER,
            Remedy(
                "For a lighter and less accurate reader, stop this and pass {model} (1 GB).",
                model=DEFAULT_BACKBONE,
            ),
        )
        for name in ("tokenizer.json", "model.safetensors"):
            source.file(name)
    except RereadError as error:
        if not hub.downloaded(DEFAULT_BACKBONE):
            raise
        lighter = Remedy(
            "Or pass {model}, which is here already, and is less accurate.", model=DEFAULT_BACKBONE
        )
        raise RereadError(error.cause, *error.remedies, lighter) from error
