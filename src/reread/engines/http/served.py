"""A model behind an OpenAI-compatible server, such as Ollama, llama.cpp or vLLM. It imports no torch."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from typing import Any

from reread.core.errors import RereadError, ServerError, excerpt
from reread.core.settings import EngineConfig, Window
from reread.core.validation import RecordSchema, validated
from reread.engines.base import GenerationRequest, Reply
from reread.engines.http.completions import Completion
from reread.engines.http.connection import Connection, Refused
from reread.engines.http.truncation import BYTES_PER_TOKEN, TruncationCheck
from reread.prompts.base import Prompt
from reread.prompts.chat import CHAT, ChatVocabulary, literal, message, trial

_WINDOW = 4096  # tokens, for a server that does not state its context
_LISTED = 20  # tokens at each position: the most that vLLM and Ollama give
_SHORTEST_RUN = 8  # prompts. To split fewer among a server's slots costs more than it saves
_LEAD = 8  # tokens that may come before the label, as in "**Answer: B"
# Each is refused by some server, so they are tried only where they are needed.
_NO_THINKING: list[dict[str, Any]] = [
    {"chat_template_kwargs": {"enable_thinking": False}},
    {"reasoning_effort": "none"},
]


class _Listed(RecordSchema):
    id: str
    max_model_len: int | None = None  # vLLM's


class _Models(RecordSchema):
    data: list[_Listed] | None = None


class ServedEngine:
    precision, attends, wording, is_chat = "the server's precision", False, CHAT, True
    vocabulary = ChatVocabulary(lambda text: math.ceil(len(text.encode()) / BYTES_PER_TOKEN), overhead=100)

    def __init__(self, address: str, asking: EngineConfig) -> None:
        if asking.scoring == "likelihood":
            raise RereadError("A server is asked by letter: it does not give the likelihood of an option.")
        url, _, named = address.partition("#")
        self.server, self.requests = Connection(url, asking.requests), asking.requests
        model = self._model(named or asking.served_model)
        self.name, self.at_once = f"{self.server.url}#{model.id}", 8 * asking.requests
        self._settings = {"model": model.id, "temperature": 0, "logprobs": True, "top_logprobs": _LISTED}
        sample = self._try_out()
        context = model.max_model_len or self._llama_context() or self._ollama_context(model.id)
        self._truncation = TruncationCheck(self.name, self._count, context, sample)
        self.window = Window(context or _WINDOW, context)

    def ask(self, prompts: Sequence[Prompt]) -> list[Reply]:
        runs = _runs(prompts, longest=max(_SHORTEST_RUN, math.ceil(len(prompts) / self.requests)))
        pool = ThreadPoolExecutor(self.requests)
        try:
            return [reply for run in pool.map(lambda own: list(map(self._reply, own)), runs) for reply in run]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def write(self, requests: Sequence[GenerationRequest]) -> list[str]:
        with ThreadPoolExecutor(self.requests) as pool:
            return list(pool.map(self._written, requests))

    def _written(self, request: GenerationRequest) -> str:
        text = literal(request.text)
        completion = self._continued(text, request)
        self._truncation.require_whole(text, completion.tokens_read)
        return completion.text

    def _continued(self, text: str, request: GenerationRequest) -> Completion:
        settings = {"max_tokens": request.most, "logprobs": False, "top_logprobs": None}
        if request.schema:
            form = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
            with suppress(Refused):  # not every server has structured output
                return self._complete(text, response_format=form, **settings)
        return self._complete(text, **settings)

    def _reply(self, prompt: Prompt) -> Reply:
        text = message(prompt)
        try:
            completion = self._complete(text)
        except Refused as error:
            raise Refused(f"{error} If the prompt is too long for it, pass a smaller --window.") from None
        self._require_probabilities(completion)
        self._truncation.require_whole(text, completion.tokens_read)
        found = completion.log_probabilities(prompt.labels)
        return Reply(found) if found else Reply([0.0] * len(prompt.labels), has_label=False)

    def _complete(self, text: str, **more: object) -> Completion:
        body = {name: value for name, value in (self._settings | more).items() if value is not None}
        body["messages"] = [{"role": "user", "content": text}]
        reply = self.server.call(f"{self.server.path}/chat/completions", body)
        try:
            return validated(Completion, reply)
        except RereadError as error:
            raise ServerError(f"{self.server.url} does not reply with a chat completion.") from error

    def _model(self, wanted: str | None) -> _Listed:
        try:
            listed = validated(_Models, self.server.call(f"{self.server.path}/models")).data or []
        except Refused as error:
            if wanted:  # not every server has a list
                return _Listed(id=wanted)
            raise Refused(
                f"{error} Its address usually ends in /v1. If it lists no models, pass --served-model."
            ) from None
        fitting = [own for own in listed if wanted in (None, own.id, own.id.removesuffix(":latest"))]
        if len(fitting) == 1:
            return fitting[0]
        fault = f"has no model {wanted!r}" if wanted else f"has {len(listed)} models"
        names = ", ".join(excerpt(own.id, 80) for own in listed[:20]) or "one that you have loaded into it"
        raise RereadError(f"{self.server.url} {fault}. Set --served-model to one of: {names}.")

    def _llama_context(self) -> int | None:
        with suppress(ServerError, LookupError, TypeError, ValueError):
            properties = self.server.call(f"{self.server.path.removesuffix('/v1')}/props")
            return int(properties["default_generation_settings"]["n_ctx"])
        return None

    def _ollama_context(self, model: str) -> int | None:
        """Only a model that is loaded is listed, with the context that it has been given."""
        with suppress(ServerError, LookupError, TypeError, ValueError):
            for loaded in self.server.call(f"{self.server.path.removesuffix('/v1')}/api/ps")["models"]:
                if model in (loaded["name"], loaded["name"].removesuffix(":latest")):
                    return int(loaded["context_length"])
        return None

    def _count(self, text: str) -> int | None:
        return self._complete(text, max_tokens=1).tokens_read

    def _try_out(self) -> tuple[str, int | None]:
        """Find the settings under which the model begins with a letter, or say why it cannot be used.

        Returns the prompt that it tried, and the tokens that the server counted in it.
        """
        short = trial(self.vocabulary)[0]
        first = self._complete(message(short), max_tokens=_LEAD)
        for settings in _NO_THINKING:
            if first.is_thinking:
                with suppress(Refused):
                    first = self._complete(message(short), max_tokens=_LEAD, **settings)
                    self._settings |= settings
        if first.is_thinking:
            raise RereadError(
                f"{self.name} thinks before it answers. Turn that off in the server, or choose another model."
            )
        self._require_probabilities(first)
        if first.log_probabilities(short.labels) is None:
            raise RereadError(f"{self.name} does not answer with a letter: it began {excerpt(first.text)}.")
        self._settings["max_tokens"] = _LEAD if first.place_of(short.labels) else 1
        return message(short), first.tokens_read

    def _require_probabilities(self, completion: Completion) -> None:
        if not completion.positions:
            raise ServerError(
                f"{self.name} gives no log-probabilities, and reread needs them. "
                "llama.cpp and vLLM give them, and Ollama does from version 0.12.11."
            )


def _runs(prompts: Sequence[Prompt], longest: int) -> Iterator[list[Prompt]]:
    """A passage's prompts go one after another, so that all but the first find it in the server's cache."""
    for passage, group in groupby(prompts, lambda prompt: prompt.excerpt.sentences):
        own, size = list(group), longest if passage else 1
        yield from (own[start : start + size] for start in range(0, len(own), size))
