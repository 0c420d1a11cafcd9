"""PDF files: the rows of each page, put in reading order, and then joined into the lines of one text."""

import threading

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.documents.lines import Document
from reread.formats.documents.pdf import flow, pages
from reread.formats.problems import NotQuestions

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads


def read(data: bytes, place: str, *, as_prose: bool) -> Document:
    import pypdfium2

    try:
        with _ONE_AT_A_TIME, pypdfium2.PdfDocument(data) as file:
            if len(file) > limits.PDF_PAGES:
                raise RereadError(f"{place} has more than the limit of {limits.PDF_PAGES:,} pages. Split it.")
            found = [pages.read(file[number]) for number in range(len(file))]
    except pypdfium2.PdfiumError as error:
        cause = "is locked with a password" if "password" in str(error).lower() else "is damaged or cut short"
        raise NotQuestions(f"{place} is a PDF that {cause}. Save a new copy, and give that.") from error
    if all(page.is_scan or not page.has_text for page in found):
        raise NotQuestions(
            f"{place} is a scanned PDF: its pages hold no text. Run it through OCR, or give the original."
        )
    scanned = [number for number, page in enumerate(found, 1) if page.is_scan]
    return Document(flow.lines(found, as_prose=as_prose), scanned_pages=scanned, page_count=len(found))
