"""The property that every reader shares: it gives a clear error, or questions made of the file's words."""

import re

from reread import RereadError

_WORD = re.compile(r"[^\W\d_]+|\d+")
_SUPPLIED = ("True", "False", "Yes", "No")  # the options of a statement, which a file need not spell out


def assert_nothing_is_invented(text, read):
    try:
        questions = read()
    except RereadError as error:
        assert error.cause
        return
    assert questions
    # Markup may stand inside a word, as in "<b>x</b>y", so a word may be several of the file's in a row.
    known = set(_WORD.findall(text))
    if "<ol>" in text:  # a list's numbers are shown, though they are not written
        known |= set("0123456789")
    made_of_known = re.compile("(?:{})+".format("|".join(known)))
    for question in questions:
        options = [option for option in question.options if option not in _SUPPLIED]
        for word in _WORD.findall(" ".join([question.passage, question.question, *options])):
            assert word in text or made_of_known.fullmatch(word), f"{word!r} is not in {text!r}"
