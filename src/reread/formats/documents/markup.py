"""HTML and Markdown as their reader sees them, and text as HTML."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser

from reread.formats.documents.lines import Line, broken
from reread.formats.styled import Look, cut, joined, shifted, styled

BLOCKS = (
    "p div li ul ol tr table h1 h2 h3 h4 h5 h6 blockquote pre hr body section article main dl dt dd figure"
).split()
_LOOKS = {
    "b": Look.BOLD,
    "strong": Look.BOLD,
    "u": Look.UNDERLINE,
    "mark": Look.HIGHLIGHT,
    "i": Look.ITALIC,
    "em": Look.ITALIC,
}
_CSS = {r"weight:\s*(bold|[6-9]00)": "b", "underline": "u", "italic": "i"}
_UNSEEN = ("script", "style", "title", "template", "svg", "noscript")
_AROUND_AN_ARTICLE = ("nav", "footer", "aside", "button", "select", "figcaption")
_VOID = ("br", "hr", "img", "meta", "link", "input")
# A tag ends before the next begins. Only a short value in quotes may have a "<" of its own.
_UNCLOSED = re.compile(r"""<(?!!--|!\[CDATA\[|[^<>]*+>|[^<>]*="[^<>"]*+<[^"]{0,200}"[^<>]*+>)""")
PICTURE = "[picture"


def plain(markup: str) -> str:
    """A question's or an option's words, a line for each paragraph. A picture leaves a sign."""
    return joined((line.text for line in _Parser(_UNSEEN, pictures=True).lines_of(markup)), "\n")


def page_lines(page: str) -> list[Line]:
    """A page's lines without menus and the like. If it says what its main part is, only that is read."""
    start = re.search(r"<main[\s>]", page, re.IGNORECASE)
    end = re.search(r"</main>", page, re.IGNORECASE)
    main = page[start.start() : end.end()] if start and end else page
    return _Parser(_UNSEEN + _AROUND_AN_ARTICLE, pictures=False).lines_of(main)


def from_markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    body = re.sub(r"\A---\n(?:.*\n){1,50}?---\n", "", text)  # front matter
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)


def as_html(text: str) -> str:
    """The text as HTML on one line."""
    return "<br>".join(html.escape(writable(line), False) for line in text.strip().splitlines())


def writable(text: str) -> str:
    """The text without control characters, which XML cannot hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", lambda found: " " if found[0].isspace() else "", text)


def _unclosed_as_text(markup: str) -> str:
    """For each tag that is not closed the parser would search all the rest, which takes quadratic time."""
    for opening, closing in (("<!--", "-->"), ("<![CDATA[", "]]>")):
        closed, found, rest = markup.rpartition(closing)
        markup = closed + found + rest.replace(opening, html.escape(opening))
    return _UNCLOSED.sub("&lt;", markup)


class _Parser(HTMLParser):
    def __init__(self, unseen: tuple[str, ...], *, pictures: bool) -> None:
        super().__init__()
        self.unseen = unseen
        self.pictures = pictures
        self.lines: list[Line] = []
        self.runs: list[tuple[str, int]] = []
        self.open: dict[str, list[list[str]]] = {}  # for each open element, the tags that it acts as
        self.inside: Counter[str] = Counter()
        self.lists: list[Iterator[str]] = []
        self.label = ""

    def lines_of(self, markup: str) -> list[Line]:
        markup = re.sub(r"<!\[(?!CDATA)", "<!-[", markup)  # the parser fails on Word's <![if ...]>
        self.feed(_unclosed_as_text(markup))
        self.close()
        self._end_paragraph()
        return self.lines

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in BLOCKS:
            self._end_paragraph()
        if tag in ("ol", "ul"):
            self.lists.append(_labels(given) if tag == "ol" else iter(()))
        elif tag == "li" and self.lists:
            self.label = next(self.lists[-1], "")
        elif tag in ("br", "td", "th"):
            self.runs.append(("\n" if tag == "br" else " ", 0))
        elif tag == "img" and self.pictures:
            self.handle_data(f"{PICTURE}: {given['alt']}]" if given.get("alt") else f"{PICTURE}]")
        if tag not in _VOID:
            acts = [tag, *(like for rule, like in _CSS.items() if re.search(rule, given.get("style", "")))]
            self.open.setdefault(tag, []).append(acts)
            self.inside.update(acts)

    def handle_endtag(self, tag: str) -> None:
        if tag in BLOCKS:
            self._end_paragraph()
        if tag in ("ol", "ul") and self.lists:
            self.lists.pop()
        if self.open.get(tag):
            self.inside.subtract(self.open[tag].pop())

    def handle_data(self, data: str) -> None:
        if any(self.inside[tag] for tag in self.unseen):
            return
        data = data.replace("\xa0", " ")
        if not self.inside["pre"]:
            data = re.sub(r"[ \t\r\n]+", " ", data)
            data = data.lstrip(" ") if self.runs and self.runs[-1][0].endswith(" ") else data
        position = None
        if self.inside["sup"]:
            position = "superscript"
        elif self.inside["sub"]:
            position = "subscript"
        look = sum({look for tag, look in _LOOKS.items() if self.inside[tag]})
        if data:
            self.runs.append((shifted(data, position), look))

    def _end_paragraph(self) -> None:
        if text := cut(styled(self.runs)):
            is_heading = any(self.inside[f"h{level}"] for level in range(1, 7))
            self.lines += broken(joined([self.label, text]), "heading" if is_heading else "")
            self.label = ""
        self.runs = []


def _labels(attributes: dict[str, str]) -> Iterator[str]:
    lettered = attributes.get("type", "").lower() == "a" or re.search(
        "alpha|latin", attributes.get("style", "")
    )
    start = attributes.get("start", "")
    for number in range(int(start) if re.fullmatch("[0-9]{1,6}", start) else 1, 10**7):
        yield f"{chr(ord('A') + (number - 1) % 26) if lettered else number}. "
