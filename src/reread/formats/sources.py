"""The files under a path, whether it is a file, a folder or an archive. Nothing is unpacked to disk."""

import codecs
import gzip
import io
import json
import logging
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from reread.core import limits
from reread.core.errors import RereadError

PACKAGE_MANIFEST = "imsmanifest.xml"

_ARCHIVE_NAME = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE)
_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX|~\$)")

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # reread words those failures itself


@dataclass(frozen=True)
class File:
    name: str  # within the folder or archive
    place: str  # as messages name it
    open: Callable[[], IO[bytes]]
    size: int

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        """With its folders, so that files with the same stem lie side by side."""
        return self.name.removesuffix(PurePosixPath(self.name).suffix)

    def head(self, size: int) -> bytes:
        with unpacking(self.place), self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        if self.size <= limits.FILE_BYTES:
            with unpacking(self.place), self.open() as stream:
                # A gzipped file does not say how large it is, so the reading has to stop at the limit.
                data = stream.read(self.size or limits.FILE_BYTES + 1)
            if len(data) <= limits.FILE_BYTES:
                return data
        raise RereadError(f"{self.place} is over the limit of {limits.FILE_BYTES >> 20} MB a file. Split it.")


def decoded(data: bytes) -> tuple[str, str] | None:
    """The text and its encoding: Unicode if it can be, or else what Excel on Windows saves.

    The order is fixed, since statistical detectors take valid UTF-8 with a few accents for a code page.
    """
    from bs4.dammit import UnicodeDammit

    if data in _EMPTY:
        return "", "utf-8"
    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252"])
    text, encoding = found.unicode_markup or "", found.original_encoding or ""
    is_text = encoding.startswith(("utf", "cp1252")) and not found.contains_replacement_characters
    return (text, encoding) if is_text and "\0" not in text else None


def decode(data: bytes) -> str | None:
    """The text, with plain line ends; None if this is not text."""
    found = decoded(data)
    return found[0].removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n") if found else None


def read_text(path: Path) -> str:
    if is_collection(path) or (text := decode(single_file(path).read())) is None:
        raise RereadError(f"{path} is not a text file.")
    return text


def is_collection(path: Path) -> bool:
    if not path.exists():
        raise RereadError(f"There is no file or folder {path}.")
    return path.is_dir() or _is_archive(path)


def single_file(path: Path, name: str | None = None) -> File:
    name = name or path.name
    if not path.is_file():  # a pipe can be read only once
        with path.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
        return File(name, str(path), partial(io.BytesIO, data), len(data))
    if path.suffix.lower() == ".gz":
        unzipped: Any = partial(gzip.open, path)
        return File(name[: -len(".gz")], str(path), unzipped, 0)
    return File(name, str(path), lambda: path.open("rb"), path.stat().st_size)


def in_memory(data: bytes, place: str, name: str = "") -> File:
    return File(name, place, partial(io.BytesIO, data), len(data))


def list_files(path: Path) -> list[File]:
    """In order of name. Archives that lie in a folder are looked into."""
    files: list[File] = []
    for found in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = found.relative_to(path).as_posix() if path.is_dir() else path.name
        if path.is_dir() and (_HIDDEN.search(name) or not found.is_file()):
            continue
        if _is_archive(found):
            with unpacking(str(found)):
                members = _zip_members(found) if found.suffix.lower() == ".zip" else _tar_members(found)
                files += [member for member in members if not _HIDDEN.search(member.name)]
        else:
            files.append(single_file(found, name))
    return sorted(files, key=lambda file: file.name)


def check_unpacked(place: str, members: int, size: int) -> None:
    if members > limits.ARCHIVE_MEMBERS:
        raise RereadError(f"{place} has more than the limit of {limits.ARCHIVE_MEMBERS:,} files.")
    if size > limits.UNPACKED_BYTES:
        raise RereadError(f"{place} unpacks to more than the limit of {limits.UNPACKED_BYTES >> 20} MB.")


def _is_archive(path: Path) -> bool:
    """A QTI package is one file, whose members make sense only together."""
    if path.suffix.lower() == ".zip":
        with unpacking(str(path)), zipfile.ZipFile(path) as archive:
            return PACKAGE_MANIFEST not in archive.namelist()
    return bool(_ARCHIVE_NAME.search(path.name))


def _zip_members(path: Path) -> Iterator[File]:
    archive = zipfile.ZipFile(path)  # it closes itself when the last of its files is dropped
    members = [member for member in archive.infolist() if not member.is_dir()]
    check_unpacked(str(path), len(members), sum(member.file_size for member in members))
    for member in members:
        yield File(
            member.filename, f"{path}/{member.filename}", partial(archive.open, member), member.file_size
        )


def _tar_members(path: Path) -> Iterator[File]:
    """A compressed tar can only be read from its start, so its first use reads all of it into memory."""

    @cache
    def contents() -> dict[int, bytes]:
        with tarfile.open(path) as archive:
            streams = ((member, archive.extractfile(member)) for member in archive if member.isfile())
            return {member.offset: stream.read() for member, stream in streams if stream}

    def opened(offset: int) -> IO[bytes]:
        return io.BytesIO(contents()[offset])

    size = 0
    with tarfile.open(path) as archive:
        for count, member in enumerate(archive, 1):
            size += member.size
            check_unpacked(str(path), count, size)
            if member.isfile():
                name = member.name.removeprefix("./")
                yield File(name, f"{path}/{name}", partial(opened, member.offset), member.size)


@contextmanager
def unpacking(place: str) -> Iterator[None]:
    damage = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)
    try:
        yield
    except (*damage, RuntimeError) as error:  # zipfile raises the last for a password
        raise RereadError(
            f"{place} cannot be unpacked: it is damaged, cut short or locked ({error})."
        ) from error
