"""The pages of a PDF as one text: what only frames it, where its lines wrap, and which hyphens are real."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from reread.formats.documents.lines import BESIDE_THE_TEXT, Line, Style
from reread.formats.documents.pdf import asides, hyphens, running_heads
from reread.formats.documents.pdf.order import in_reading_order
from reread.formats.documents.pdf.pages import PICTURE, Page, Row
from reread.formats.documents.pdf.running_heads import ITEM, SMALL
from reread.text.sentences import can_end_a_paragraph

_CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)?|Plate|Exhibit) \d[\d.]*[a-z]?(?:[:.|]|\s+[-–—A-Z])|©"
    r"|(?:Photo(?:graph)?|Image|Illustration|Picture)s?(?: by| credit| courtesy|:)"
)
_NEAR = 20  # rows, among which a column's right edge is looked for


def lines(pages: Sequence[Page], *, as_prose: bool) -> list[Line]:
    heights = Counter[float]()
    for page in pages:
        for row in page.rows:
            heights[round(row.height, 1)] += len(row.text)
    body_height = max(heights.most_common(1)[0][0], 1)
    styled_rows: list[tuple[Row, Style]] = []
    for page, heads in zip(pages, running_heads.find(pages, body_height), strict=True):
        pictures = [] if page.is_scan else page.pictures
        if page.is_scan:
            styled_rows.append((Row("[scanned page]", 0, 0, 0, 0), Style.SCAN))
        rows = in_reading_order([row for row in page.rows if row not in heads], pictures)
        styled_page = list(zip(rows, _styles(rows, body_height), strict=True))
        styled_rows += asides.with_labels_as_captions(styled_page) if as_prose else styled_page
        styled_rows += [(row, Style.RUNNING_HEAD) for row in page.rows if row in heads]
        if page.sideways:
            styled_rows.append((Row(page.sideways, 0, 0, 0, 0), Style.RUNNING_HEAD))
    if as_prose:
        styled_rows = asides.with_interruptions_set_aside(styled_rows)
    return _in_one_text(styled_rows, body_height)


def _in_one_text(styled_rows: Sequence[tuple[Row, Style]], body_height: float) -> list[Line]:
    """The text flows past running heads, pictures and small print, which are read after its paragraph."""

    def flowing(*styles: Style) -> Iterator[Line]:
        rows = [(row, style) for row, style in styled_rows if style in styles and row.text != PICTURE]
        return iter(hyphens.with_whole_words(_flowing(rows, body_height)))

    text = flowing(Style.PLAIN, Style.HEADING)
    small_print = flowing(Style.FOOTNOTE)
    result: list[Line] = []
    waiting: list[Line] = []
    for row, style in styled_rows:
        if style is Style.FOOTNOTE:
            line = next(small_print)
            is_under_another = bool(waiting) and waiting[-1].style is style
            waiting.append(line if is_under_another else Line(line.text, style=style))
        elif style in BESIDE_THE_TEXT or row.text == PICTURE:
            waiting.append(Line(row.text, style=style))
        else:
            line = next(text)
            if not line.wrapped:
                result += waiting
                waiting = []
            result.append(line)
    return [line for line in result + waiting if line.text]


def _styles(rows: Sequence[Row], body_height: float) -> list[Style]:
    styles: list[Style] = []
    for index, row in enumerate(rows):
        above = rows[index - 1] if index else None
        is_small = row.height < SMALL * body_height
        is_close = above is not None and 0 < above.bottom - row.bottom < 1.5 * row.height
        is_alike = above is not None and abs(above.height - row.height) < 0.05 * body_height
        is_named_so = _CAPTION.match(row.text) and not (is_close and is_alike)
        is_under_a_picture = above is not None and above.text == PICTURE
        if row.text == PICTURE:
            style = Style.PLAIN
        elif is_close and is_alike and styles[-1] in (Style.CAPTION, Style.FOOTNOTE):
            style = styles[-1]
        elif is_named_so or (is_small and is_under_a_picture and not ITEM.match(row.text)):
            style = Style.CAPTION
        elif is_small and _is_at_the_foot(rows[index:], body_height) and index > len(rows) / 2:
            style = Style.FOOTNOTE
        else:
            style = Style.HEADING if row.height > 1.2 * body_height else Style.PLAIN
        styles.append(style)
    return styles


def _is_at_the_foot(rest: Sequence[Row], body_height: float) -> bool:
    """Whether these last rows of a page are all small print, and not a question's options."""
    is_small_print = all(row.height < SMALL * body_height for row in rest[:_NEAR])
    return is_small_print and len(rest) < _NEAR and not any(ITEM.match(row.text) for row in rest)


def _flowing(styled_rows: Sequence[tuple[Row, Style]], body_height: float) -> list[Line]:
    """Each row as a line that knows whether it goes on from the row above. Steps are in row heights."""
    rows = [row for row, _ in styled_rows]
    steps = [(above.bottom - row.bottom) / row.height for above, row in pairwise(rows)]
    running_on = [step for step, row in zip(steps, rows[1:], strict=True) if _starts_in_lower_case(row)]
    in_sentences = [step for step in running_on if 0.5 < step < 3]
    smallest_step = min((step for step in steps if step > 0.5), default=1.2)
    usual_step = median_low(in_sentences) if in_sentences else smallest_step
    result = []
    for index, (row, style) in enumerate(styled_rows):
        above = rows[index - 1]
        if not index or styled_rows[index - 1][1] is not style:
            result.append(Line(row.text, style=style))
            continue
        turns_over = steps[index - 1] < 0  # to a new column or page
        follows = 0 <= steps[index - 1] < 1.2 * usual_step
        is_unfinished = not can_end_a_paragraph(above.text)
        if _starts_in_lower_case(row):
            wrapped = follows or is_unfinished
        elif follows or (turns_over and is_unfinished):
            is_indented = follows and not is_unfinished and 0.7 < _indent(row, above) / body_height < 4
            is_new_paragraph = is_indented and not re.match(r"\W?\w{1,3}\W?\s", above.text)
            near = rows[max(0, index - _NEAR) : index + _NEAR]
            wrapped = not is_new_paragraph and _had_no_room(row, above, near)
        else:
            wrapped = False
        result.append(Line(row.text, follows or wrapped, wrapped, style))
    return result


def _starts_in_lower_case(row: Row) -> bool:
    words = row.cells[1].text if row.cells and row.cells[0].text.isdigit() else row.text
    return words[0].islower() and not ITEM.match(words)


def _indent(row: Row, above: Row) -> float:
    """How far a row starts to the right of the one above. A line's number in the margin does not count."""
    first = above.cells[1] if above.cells and above.cells[0].text.isdigit() else above
    return row.left - first.left


def _had_no_room(row: Row, above: Row, near: Sequence[Row]) -> bool:
    """Whether the row's first word would have passed the column's edge on the row above."""
    edges = [other.right for other in near if abs(other.left - above.left) < 3 * above.height + 1]
    is_justified = sum(abs(edge - above.right) < 0.6 for edge in edges) > 3
    first_word = (len(row.text.split()[0][:25]) + 3) * abs(row.right - row.left) / len(row.text)
    return (is_justified or above.right + first_word > max(edges)) and len(above.text) > 25
