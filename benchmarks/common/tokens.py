"""A count of the tokens that an engine reads."""

from collections.abc import Sequence

from reread.engines.base import Engine, Reply
from reread.prompts.base import Prompt


def watch_prompt_sizes(engine: Engine) -> list[int]:
    """A list that gains the size of every prompt that the engine is asked from now on."""
    sizes: list[int] = []
    ask_model = engine.ask

    def ask(prompts: Sequence[Prompt]) -> list[Reply]:
        sizes.extend(prompt.size for prompt in prompts)
        return ask_model(prompts)

    engine.ask = ask
    return sizes
