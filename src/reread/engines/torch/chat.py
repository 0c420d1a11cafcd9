"""A causal model in torch that is asked by letter, through its chat template."""

import re
from collections.abc import Sequence
from functools import cache

import torch

from reread.engines.base import GenerationRequest, Reply
from reread.model.batching import padded
from reread.model.causal import Causal
from reread.prompts.base import Prompt
from reread.prompts.chat import CHAT, ChatVocabulary, message, trial
from reread.prompts.wording import Wording


class ChatEngine:
    precision, at_once, attends, is_chat = "fp32", 32, False, True

    def __init__(self, network: Causal, wording: Wording = CHAT) -> None:
        self.network, self.wording, self.stock = network, wording, network.stock_tokenizer
        self.name, self.window = network.source.pinned, network.window
        controls = [own for own in self.stock.get_added_vocab() if len(own.strip()) > 1]
        self._controls = re.compile("|".join(map(re.escape, controls)) or "(?!)")
        # A line break between two sentences may be a token that neither has alone.
        self.vocabulary = ChatVocabulary(
            lambda text: network.tokenizer.count(text) + 1, len(self._tokens("")) + 8
        )
        self._spellings = cache(self._spell)

    @torch.no_grad()
    def ask(self, prompts: Sequence[Prompt]) -> list[Reply]:
        rows = (
            self.network.next_logits([self._tokens(message(prompt)) for prompt in prompts]) if prompts else ()
        )
        return [
            Reply([row[self._spellings(label)].logsumexp(0).item() for label in prompt.labels])
            for prompt, row in zip(prompts, rows, strict=True)
        ]

    def write(self, requests: Sequence[GenerationRequest]) -> list[str]:
        written = []
        for request in requests:
            ids = padded([self._tokens(request.text)], self.network.device)
            whole = self.network.backbone.generate(
                ids, attention_mask=torch.ones_like(ids), max_new_tokens=request.most, do_sample=False
            )
            written.append(self.stock.decode(whole[0, ids.shape[1] :], skip_special_tokens=True))
        return written

    def knows_letters(self) -> bool:
        """Whether it gets a few easy questions right, whichever letter the key has."""
        replies = self.ask(trial(self.vocabulary))
        return all(reply.logits[key] == max(reply.logits) for key, reply in enumerate(replies))

    def _tokens(self, text: str) -> list[int]:
        literal = self._controls.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)
        if not self.stock.chat_template:
            return self.stock.encode(f"{literal}\nAnswer:", verbose=False)
        whole = self.stock.apply_chat_template(
            [{"role": "user", "content": literal}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        return self.stock.encode(whole, add_special_tokens=False, verbose=False)

    def _spell(self, label: str) -> list[int]:
        """The tokens that are the label, with or without a space; or else the one that it starts with."""
        forms = {label, label.lower() if len(label) > 1 else label}
        encoded = [
            self.stock.encode(space + form, add_special_tokens=False) for form in forms for space in ("", " ")
        ]
        return (
            sorted({ids[0] for ids in encoded if len(ids) == 1})
            or self.stock.encode(label, add_special_tokens=False)[:1]
        )
