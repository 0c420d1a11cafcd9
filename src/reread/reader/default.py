"""The model that answers when none is named."""

import logging

from reread.core import hub
from reread.core.errors import RereadError
from reread.core.settings import DEFAULT_BACKBONE, DEFAULT_READER

logger = logging.getLogger(__name__)


def default_model(*, fast: bool) -> str:
    if fast:
        return DEFAULT_BACKBONE
    if has_default():
        return DEFAULT_READER
    try:
        source = hub.locate(DEFAULT_READER)
        logger.warning(
            f"Downloading {DEFAULT_READER}, 3.1 GB, once. For a lighter and less accurate reader, "
            f"stop this and pass --model {DEFAULT_BACKBONE} (1 GB)."
        )
        for name in ("tokenizer.json", "model.safetensors"):
            source.file(name)
    except (RereadError, OSError) as error:
        if not hub.downloaded(DEFAULT_BACKBONE):
            raise
        logger.warning(f"{error} Answering with {DEFAULT_BACKBONE}, which is here, and is less accurate.")
        return DEFAULT_BACKBONE
    return DEFAULT_READER


def has_default() -> bool:
    return hub.downloaded(DEFAULT_READER) is not None
