"""What the stored formats share: their manifests, digests, and the cache's folder."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs
import xxhash

from reread.core.errors import RereadError, check_version

ADDED_WEIGHTS = "reread.safetensors"  # beside a backbone's own

Fields = Mapping[str, Any]  # a JSON object, or keyword arguments
StrPath = str | os.PathLike[str]


def read_manifest(path: Path, version: int) -> dict[str, Any]:
    """A JSON object that reread wrote, in a format that this release can open."""
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        found = manifest.get("format_version")
    except (ValueError, AttributeError) as error:
        raise RereadError(f"{path} is damaged: {error}") from error
    check_version(str(path), found, version)
    return manifest


def fingerprint(*values: object) -> str:
    """A short digest of JSON-like values, the same in every process."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """A digest of a file's bytes, quick enough for gigabytes of weights."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def cache_folder() -> Path:
    return Path(os.environ.get("REREAD_CACHE") or platformdirs.user_cache_dir("reread", appauthor=False))
