"""Web pages: a test with its radio buttons, and the main text of an article or of Markdown."""

import re
import warnings
from itertools import groupby

from reread.formats.documents.lines import Line, Style, broken
from reread.formats.html_text import UNSEEN, HtmlReader
from reread.formats.styled import joined, shifted

_BUTTONS = {"radio": "◯ ", "checkbox": "☐ "}
# Beside the blocks of a text, these start a line of their own in a form.
_BLOCKS = "label legend fieldset form button option select summary details header footer nav aside figcaption"
_ENDS_A_LINE = frozenset(_BLOCKS.split())
_DIALOG = re.compile(r"\b(?:modal|dialog|popup|cookie|navbar|sidebar)\b")
_ONLY_A_LABEL = re.compile(r"\s*(?:\d{1,3}|[A-E])")
_MAIN = re.compile(r"<main[\s>]", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"(?:^|\. )(?:Follow|Like|Email|Contact) .{0,60}(?:\b(?:Twitter|Facebook|Instagram)\b|@\w)"
    r"|^(?:Sign up|Subscribe) (?:for|to) |\bcontributed (?:to this (?:report|story|article)|reporting)\b"
    r"|^(?:Originally published|This (?:story|article) (?:was )?(?:originally|first)) |All rights reserved"
)
_LONGEST_SIGN_OFF = 5  # paragraphs
# Of kramdown and Pandoc: a class, an id or a named value. A format string such as "{:.2f}" is none.
_ATTRIBUTES = re.compile(r"\{(?::\s?(?:[.#][A-Za-z]|[\w-]+=)[^{}\n]{0,200}|#[\w-]+)\}")
_CODE = re.compile(r"(<code\b[^<]*)")
_HOLDS_MARKDOWN = re.compile(r'markdown="1"[^<>\n]{0,200}>\n')
# What the eye skips in an article: "[1]", "[note 2]", "[citation needed]", and a heading's link to itself.
_CITATIONS = (
    "//sup[starts-with(normalize-space(), '[') or a[contains(@href, '#')] or parent::a[contains(@href, '#')]]"
    "|//a[contains(@href, '#') and starts-with(normalize-space(), '[') and string-length() < 7]"
    "|//*[contains(@class, 'editsection') or contains(@class, 'headerlink')]"
    "|//ol[contains(@class, 'references')]|//figcaption"
)


def page_lines(page: str) -> list[Line]:
    """Every line that a page shows. Its menus and its footer are styled as running heads."""
    reader = _PageReader(has_main=bool(_MAIN.search(page)))
    reader.paragraphs_of(page)
    reader.lines = _with_hidden_keys(reader.lines)
    by_button = groupby(reader.lines, lambda line: line.text.startswith(_BUTTONS["radio"]))
    styles = [next(lines).style for has_buttons, lines in by_button if has_buttons]
    if styles.count(Style.RUNNING_HEAD) <= max(1, len(styles) / 2):
        return reader.lines
    # The test itself is in a dialog, or outside what the page calls its main part.
    shown = {Style.RUNNING_HEAD: Style.PLAIN}
    return [line._replace(style=shown.get(line.style, line.style)) for line in reader.lines]


def _with_hidden_keys(lines: list[Line]) -> list[Line]:
    """A menu that shows the word "Answer" until it is opened holds a key, and no options."""
    button = _BUTTONS["radio"]
    result: list[Line] = []
    for line in lines:
        if result and result[-1].text == f"{button}Answer" and line.text.startswith(button):
            result[-1] = line._replace(text=f"Answer: {line.text.removeprefix(button)}")
        else:
            result.append(line)
    return result


def article_lines(page: str) -> list[Line]:
    """A page's main text, without menus, notices, teasers or citation marks."""
    with warnings.catch_warnings(action="ignore"):  # that it cannot download through a SOCKS proxy
        import trafilatura

    tree = trafilatura.load_html(page if "<html" in page[:5000].lower() else f"<html><body>{page}")
    if tree is None:
        return []
    for citation in tree.xpath(_CITATIONS):
        citation.drop_tree()
    for element in tree.xpath("//sup[not(*)]|//sub[not(*)]"):  # or 10 squared would be 102
        element.text = str(
            shifted(element.text or "", "superscript" if element.tag == "sup" else "subscript")
        )
        element.drop_tag()
    main_text = trafilatura.extract(tree, output_format="html", include_comments=False, favor_precision=True)
    return _without_sign_off(_text_lines(main_text or ""))


def _without_sign_off(lines: list[Line]) -> list[Line]:
    """An article may end with credits, and with where to follow its author."""
    end = len(lines)
    while end > max(1, len(lines) - _LONGEST_SIGN_OFF) and _SIGN_OFF.search(lines[end - 1].text):
        end -= 1
    return lines[:end]


def markdown_lines(text: str) -> list[Line]:
    text = _HOLDS_MARKDOWN.sub(r"\g<0>\n", text)  # a blank line has its content rendered
    return _text_lines(_without_attributes(from_markdown(text)))


def _without_attributes(markup: str) -> str:
    """Code keeps what looks like them."""
    parts = _CODE.split(markup)
    parts[::2] = [_ATTRIBUTES.sub("", part) for part in parts[::2]]
    return "".join(parts)


def _text_lines(markup: str) -> list[Line]:
    return [line for paragraph in HtmlReader().paragraphs_of(markup) for line in broken(paragraph.text)]


def from_markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    body = re.sub(r"\A---\n(?:.*\n){1,50}?---\n", "", text)  # front matter
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)


class _PageReader(HtmlReader):
    def __init__(self, *, has_main: bool) -> None:
        super().__init__((*UNSEEN, "textarea"))
        self.has_main = has_main
        self.lines: list[Line] = []
        self.button = ""  # which goes before the next line
        self.is_a_prompt = False
        self.has_unlinked_words = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kind = (dict(attrs).get("type") or "").lower() if tag == "input" else ""
        if kind in _BUTTONS:
            if not self.inside["label"]:  # in a label, its words may come first
                self.end_paragraph()
            self.button = _BUTTONS[kind]
        elif tag in _ENDS_A_LINE and not self._has_only_a_letter():
            self.end_paragraph()
        self.is_a_prompt = tag == "option" and dict(attrs).get("value") == ""  # such as "Choose..."
        if tag == "option" and not self.is_a_prompt:
            self.button = _BUTTONS["radio"]
        if tag in ("td", "th") and self.runs:
            self.runs.append(("\t", 0))
        super().handle_starttag(tag, attrs)
        if tag == "div" and _DIALOG.search(f"{dict(attrs).get('role')} {dict(attrs).get('class')}"):
            self.open[tag][-1].append("nav")  # it is as little a part of the page as a menu is
            self.inside["nav"] += 1
        if tag == "li" and not self.label:
            self.label = "• "

    def handle_endtag(self, tag: str) -> None:
        self.is_a_prompt = False
        if tag in _ENDS_A_LINE:
            self.end_paragraph()
        super().handle_endtag(tag)

    def add(self, text: str) -> None:
        if self.is_a_prompt:
            return
        is_link = self.inside["a"] or self.inside["button"]
        if not is_link and any(map(str.isalnum, text)):
            self.has_unlinked_words = True
        if len(self.runs) == 1 and text[:1].isupper() and _ONLY_A_LABEL.fullmatch(self.runs[0][0]):
            text = f" {text}"  # a style sheet sets them apart
        super().add(text)

    def end_paragraph(self) -> None:
        if self.button and self.label == "• ":
            self.label = ""
        super().end_paragraph()
        if self.paragraphs:
            text, is_heading = self.paragraphs.pop()
            self.lines += broken(joined([self.button, text]), self._style(text, is_heading))
            self.button = ""
        self.has_unlinked_words = False

    def _has_only_a_letter(self) -> bool:
        """Whether the line so far is a button's letter, whose words are yet to come."""
        return bool(self.button) and len("".join(text for text, _ in self.runs).strip()) < 4

    def _style(self, text: str, is_heading: bool) -> Style:
        if self.inside["nav"] or self.inside["footer"] or (self.has_main and not self.inside["main"]):
            return Style.RUNNING_HEAD
        if self.inside["button"] and not (self.button or any(map(str.isalnum, text))):  # an icon
            return Style.RUNNING_HEAD
        if self.inside["figcaption"]:
            return Style.CAPTION
        is_prose = len(text) > 200 or text.endswith((".", '"', "”"))  # a whole text may be in one heading
        if is_heading and not is_prose:
            return Style.HEADING
        return Style.PLAIN if self.has_unlinked_words or self.button else Style.LINK
