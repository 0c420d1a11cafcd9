"""A question's type, guessed from its wording alone. The first rule that matches decides."""

import re

_RULES = {
    "vocabulary": r"\bunderlined\b"
    r"|\b(word|phrase|expression|term|pronoun|sentence)s?\b.*\b(means?|meaning|refers?)\b"
    r"|\bmeaning of\b|closest in meaning|\bbe replaced (by|with)\b|[\"”'] +(\w+ +){0,6}(means?|refers?)\b",
    "main idea": r"\bmain(ly)? +(idea|point|topic|purpose|about|subject|message|tells?|talk|discuss)"
    r"|\btitle\b|\btheme\b|\bsummar(y|i[sz]e)|\bheadline\b|\b(passage|text|story|article) (\w+ )?about\b"
    r"|\bpurpose (of|in) (writing|th(e|is) (passage|text|article|story))",
    "attitude": r"\battitude|\btone\b|\bmood\b|\bopinion\b|\bfe(el|els|lt|eling|elings)\b"
    r"|\b(author|writer)('s)? (thinks?|believes?|views?)\b|\bthink (of|about)\b",
    "inference": r"\binfer|\bimpl(y|ies|ied)\b|\bconclu(de|sion)|\bsuggests?\b|\bprobably\b|\blikely\b"
    r"|\bcan (we |you |be )?(learn|know)|\bwhy\b|\bbecause\b",
}
TYPES = ("detail", "inference", "main idea", "attitude", "vocabulary")


def question_type(question: str) -> str:
    text = " ".join(question[:1000].lower().split())
    for name, rule in _RULES.items():
        if re.search(rule, text):
            return name
    return "detail"
