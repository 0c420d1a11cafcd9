"""What kind of file some bytes are, where they are not plain text."""

import io
import zipfile

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.problems import NotQuestions
from reread.formats.sources import PACKAGE_MANIFEST, check_unpacked, unpacking

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_BY_MEMBER = {"word/": "word", "xl/workbook.xml": "xlsx", PACKAGE_MANIFEST: "package"}
_AS_WORD, _AS_EXCEL = "Save it as .docx, or export it as PDF.", "Save it as .xlsx."
# By a member's name, a stream's name or the first bytes: what it seems to be, and what to do.
_REFUSED = {
    "ppt/": "is a PowerPoint file. Export it as PDF.",
    "xl/workbook.bin": f"is a binary workbook. {_AS_EXCEL}",
    "Index/": "is from Pages or Numbers. Export it as .docx or .xlsx.",
    "META-INF/container.xml": "is an EPUB book. Convert it to text, Word or PDF.",
    "content.xml": f"is an OpenDocument text or presentation. {_AS_WORD}",
    "EncryptedPackage": "is an Office file that is locked with a password. Save a copy that has none.",
    "WordDocument": f"is an old Word file. {_AS_WORD}",
    "{\\rtf": f"is an RTF file. {_AS_WORD}",
    "\x89PNG": "is a picture. Run it through OCR, or give the original.",
    "\xff\xd8\xff": "is a picture. Run it through OCR, or give the original.",
}


def kind_of(data: bytes, place: str) -> str | None:
    """One of word, pdf, xlsx, xls, ods and package; or None. One that cannot be read is refused by name."""
    if data.startswith(b"PK\x03\x04"):
        with unpacking(place), zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _zipped_kind(archive, place)
    if data.startswith(_OLD_OFFICE):
        _refuse(place, [name for name in _REFUSED if name.encode("utf-16-le") in data and name.isalpha()])
        return "xls"
    _refuse(
        place, [name for name in _REFUSED if not name[0].isalpha() and data.startswith(name.encode("latin"))]
    )
    return "pdf" if data[:1024].lstrip().startswith(b"%PDF-") else None


def _zipped_kind(archive: zipfile.ZipFile, place: str) -> str:
    members, names = archive.infolist(), archive.namelist()
    check_unpacked(place, len(members), sum(member.file_size for member in members))
    found = [start for start in (*_BY_MEMBER, *_REFUSED) if any(name.startswith(start) for name in names)]
    kind = _BY_MEMBER.get(found[0]) if found else None
    if "mimetype" in names and b"opendocument.spreadsheet" in archive.read("mimetype"):
        kind = "ods"
    if kind is None:
        _refuse(place, found)
        raise NotQuestions(f"{place} is an archive of other files. Unpack it, or name it .zip.")
    text = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if kind in ("word", "ods") and text > limits.DOCUMENT_BYTES:
        raise RereadError(f"{place} is over the limit of {limits.DOCUMENT_BYTES >> 20} MB of text. Split it.")
    return kind


def _refuse(place: str, signs: list[str]) -> None:
    if signs:
        raise NotQuestions(f"{place} {_REFUSED[signs[0]]}")
