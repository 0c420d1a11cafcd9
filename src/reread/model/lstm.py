"""An LSTM language model that stands in the Transformer's place, as in GPT's ablation."""

import transformers
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput, CausalLMOutput


class LstmConfig(transformers.PreTrainedConfig):
    model_type = "reread-lstm"

    vocab_size: int = 40478
    hidden_size: int = 768  # of the embeddings, and of the states once they are projected
    units: int = 2048
    num_hidden_layers: int = 1
    max_position_embeddings: int = 512  # it has no positions: this is the length that it was trained on
    initializer_range: float = 0.02
    tie_word_embeddings: bool = True


class _Layer(nn.Module):
    def __init__(self, config: LstmConfig) -> None:
        super().__init__()
        self.lstm = nn.LSTM(config.hidden_size, config.units, batch_first=True)
        self.output_dropout = nn.Dropout(0.0)
        self.projection = nn.Linear(config.units, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size)

    def forward(self, states: Tensor) -> Tensor:
        outputs, _ = self.lstm(states)  # (rows, tokens, units)
        return self.norm(self.projection(self.output_dropout(outputs)))  # (rows, tokens, hidden)


class _Stack(nn.Module):
    def __init__(self, config: LstmConfig) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(config.vocab_size, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size)  # embeddings start too faint to open a gate
        self.layers = nn.ModuleList(_Layer(config) for _ in range(config.num_hidden_layers))

    def forward(self, inputs_embeds: Tensor, **_: object) -> BaseModelOutput:
        """Padding is on the right, where no real token sees it, so there is no use for a mask."""
        states = self.norm(inputs_embeds)
        for layer in self.layers:
            states = layer(states)
        return BaseModelOutput(last_hidden_state=states)


class LstmForCausalLM(transformers.PreTrainedModel):
    config_class = LstmConfig
    base_model_prefix = "model"
    _tied_weights_keys = {"lm_head.weight": "model.embeddings.weight"}  # noqa: RUF012

    def __init__(self, config: LstmConfig) -> None:
        super().__init__(config)
        self.model = _Stack(config)
        self.lm_head = nn.Linear(config.hidden_size, config.vocab_size, bias=False)
        self.post_init()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.model.embeddings

    def forward(self, input_ids: Tensor, **_: object) -> CausalLMOutput:
        states = self.model(self.model.embeddings(input_ids))[0]  # (rows, tokens, hidden)
        return CausalLMOutput(logits=self.lm_head(states))  # (rows, tokens, vocabulary)


transformers.AutoConfig.register(LstmConfig.model_type, LstmConfig)
transformers.AutoModelForCausalLM.register(LstmConfig, LstmForCausalLM)
