"""A question as the peers are given it, in the words of reread's default prompt."""

from string import ascii_uppercase

from reread import Question


def prompt(question: Question) -> str:
    options = " ".join(
        f"{letter}: {option}" for letter, option in zip(ascii_uppercase, question.options, strict=False)
    )
    return (
        f"Read the article and select the best answer. Article: {flat(question.passage)} "
        f"Question: {question.question} Options: {options} Answer:"
    )


def flat(text: str) -> str:
    return " ".join(text.split())
