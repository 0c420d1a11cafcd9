"""A stand-in for a chat model that writes quizzes. A stem is a sentence with its longest word blanked."""

import re

from reread.core.question import BLANK


class BlankingWriter:
    def __init__(self):
        self.requests = []

    def write(self, requests):
        self.requests += requests
        return [self._distractors(asked) if asked.avoid else self._draft(asked) for asked in requests]

    def _draft(self, request):
        text, asked = request.text.split("\n\n")
        subject = asked.partition(": ")[2] or text.removeprefix("Text: ")
        sentence = re.split(r"(?<=[.!?]) (?=[^\Wa-z\d])", subject)[0]
        key = max(re.findall(r"\w+", sentence), key=len)
        return f"Question: {sentence.replace(key, BLANK, 1)}\nRight: {key}."

    def _distractors(self, request):
        """Words of the key's look that no text has, and other ones each time that it is asked again."""
        key = re.search("Right: (.*)\\.", request.text)[1]
        first = len(request.avoid.split()) % 15
        made_up = [f"{key[0]}{letter}q{key[3:]}" for letter in "bcdfghjklmnpqrstvwxz"[first : first + 5]]
        return "\n".join(f"Wrong: {word}." for word in made_up)
