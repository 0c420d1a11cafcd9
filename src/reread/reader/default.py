"""The model that answers when none is named."""

import logging

from reread.core import hub
from reread.core.errors import RereadError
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
            f"Downloading {DEFAULT_READER}, 3.1 GB, once. For a lighter and less accurate reader, "
            f"stop this and pass --model {DEFAULT_BACKBONE} (1 GB)."
        )
        for name in ("tokenizer.json", "model.safetensors"):
            source.file(name)
    except RereadError as error:
        if not hub.downloaded(DEFAULT_BACKBONE):
            raise
        raise RereadError(
            f"{error} Or pass --model {DEFAULT_BACKBONE}, which is here already, and is less accurate."
        ) from error
