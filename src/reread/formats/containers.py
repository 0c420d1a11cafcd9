"""What a file is by its first bytes: a workbook, a document, a package, an Arrow table, or plain text."""

import io
import zipfile
from typing import Literal

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats import arrow
from reread.formats.problems import NotQuestions
from reread.formats.sources import PACKAGE_MANIFEST, check_unpacked, unpacking

Container = Literal["xlsx", "xls", "ods", "word", "pdf", "package", "arrow", "text"]
WORKBOOKS: tuple[Container, ...] = ("xlsx", "xls", "ods")

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_BY_MEMBER: dict[str, Container] = {"word/": "word", "xl/workbook.xml": "xlsx", PACKAGE_MANIFEST: "package"}

_SAVE_AS_WORD = "Save it as .docx, or export it as PDF."
_PICTURE = "is a picture. Run it through OCR, or give the original."
_REFUSED_MEMBERS = {
    "ppt/": "is a PowerPoint file. Export it as PDF.",
    "xl/workbook.bin": "is a binary workbook. Save it as .xlsx.",
    "Index/": "is from Pages or Numbers. Export it as .docx or .xlsx.",
    "META-INF/container.xml": "is an EPUB book. Convert it to text, Word or PDF.",
    "content.xml": f"is an OpenDocument text or presentation. {_SAVE_AS_WORD}",
}
_REFUSED_STREAMS = {
    "EncryptedPackage": "is an Office file that is locked with a password. Save a copy that has none.",
    "WordDocument": f"is an old Word file. {_SAVE_AS_WORD}",
}
_REFUSED_STARTS = {
    b"{\\rtf": f"is an RTF file. {_SAVE_AS_WORD}",
    b"\x89PNG": _PICTURE,
    b"\xff\xd8\xff": _PICTURE,
}


def container_of(data: bytes, place: str) -> Container:
    """The file's container. A well-known one that reread cannot read is refused by name."""
    if data.startswith(_ZIP):
        with unpacking(place), zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _checked_zip(archive, place)
    if data.startswith(_OLD_OFFICE):
        for stream, refusal in _REFUSED_STREAMS.items():
            if stream.encode("utf-16-le") in data:
                raise NotQuestions(f"{place} {refusal}")
        return "xls"
    for start, refusal in _REFUSED_STARTS.items():
        if data.startswith(start):
            raise NotQuestions(f"{place} {refusal}")
    if data[:1024].lstrip().startswith(b"%PDF-"):
        return "pdf"
    return "arrow" if arrow.matches(data) else "text"


def _checked_zip(archive: zipfile.ZipFile, place: str) -> Container:
    members = archive.infolist()
    check_unpacked(place, len(members), sum(member.file_size for member in members))
    container = _by_members(archive, place)
    xml_bytes = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if container in ("word", "ods") and xml_bytes > limits.DOCUMENT_BYTES:
        raise RereadError(f"{place} is over the limit of {limits.DOCUMENT_BYTES >> 20} MB of text. Split it.")
    return container


def _by_members(archive: zipfile.ZipFile, place: str) -> Container:
    names = archive.namelist()
    if "mimetype" in names and b"opendocument.spreadsheet" in archive.read("mimetype"):
        return "ods"
    for start, container in _BY_MEMBER.items():
        if any(name.startswith(start) for name in names):
            return container
    for start, refusal in _REFUSED_MEMBERS.items():
        if any(name.startswith(start) for name in names):
            raise NotQuestions(f"{place} {refusal}")
    raise NotQuestions(f"{place} is an archive of other files. Unpack it, or name it .zip.")
