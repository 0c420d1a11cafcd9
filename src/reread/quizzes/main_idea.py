"""The question on a paragraph's main idea. Asked for that of a topic, a small model restates a sentence."""

import re

from reread.quizzes.source import Source, word_count

MAX_WORDS = 130
_FULL_SENTENCES = 3
_QUOTED_WORDS = 5


def can_be_asked_at(source: Source, index: int) -> bool:
    """Whether a sentence begins a paragraph that is short enough to be read whole."""
    paragraph = source.paragraph(index)
    return index == paragraph.start and word_count(source.joined(paragraph)) <= MAX_WORDS


def is_worth_asking_at(source: Source, index: int) -> bool:
    return len(source.paragraph(index)) >= _FULL_SENTENCES


def stem(paragraph: str) -> str:
    """It names the paragraph by its first words, since only a hand-out has numbers."""
    first_words = re.sub('["“”]', "", paragraph).split()[:_QUOTED_WORDS]
    quoted = " ".join(first_words).rstrip(",;:.")
    return f'What is the paragraph that begins "{quoted}…" mainly about?'


def without_afterthought(key: str) -> str:
    """Of "The need for water and its effects". Beside its distractors, the whole would be the longest."""
    return re.split(r" (?:due to|because of|and (?:its|their)) ", key)[0]
