"""Word, PDF, HTML, Markdown and plain text, as lines."""

import re

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.containers import container_of
from reread.formats.documents import pdf, web, word
from reread.formats.documents.lines import Document
from reread.formats.problems import Problems
from reread.formats.sources import decoded, with_plain_line_ends

SUFFIXES = (".docx", ".pdf", ".html", ".htm", ".xhtml")
MARKDOWN = (".md", ".markdown")

_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,1000}?-->\s*)?<(?:!doctype html|html)", re.I | re.DOTALL
)


def read(
    data: bytes, place: str, suffix: str, problems: Problems, *, as_prose: bool = False
) -> Document | None:
    """The document, or None for any other file. `as_prose` renders Markdown, and takes only the main text."""
    container = container_of(data, place)
    if container == "word":
        return word.read(data, place)
    if container == "pdf":
        return pdf.read(data, place, as_prose=as_prose)
    is_page = suffix in SUFFIXES or _PAGE.match(data[:4000].replace(b"\0", b"").decode("ascii", "ignore"))
    if container != "text" or not (is_page or (as_prose and suffix in MARKDOWN)):
        return None
    found = decoded(data)
    if found is None:
        return None
    text = with_plain_line_ends(found.text)
    if len(data) > limits.DOCUMENT_BYTES:
        raise RereadError(f"{place} is over the limit of {limits.DOCUMENT_BYTES >> 20} MB of text. Split it.")
    if is_page and not re.search("<[a-zA-Z]", text):
        return None
    found.note_encoding(place, problems)
    if not is_page:
        return Document(web.markdown_lines(text))
    return Document(web.article_lines(text) if as_prose else web.page_lines(text))
