"""The three architectures. Each takes token ids and a mask, and returns an output with `logits`."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification
from transformers.modeling_outputs import SequenceClassifierOutput

from provenance.classifiers.labels import LABEL_TEXTS
from provenance.classifiers.recipes import Architecture, Recipe
from provenance.errors import ProvenanceError

_HEADS = 4
_PROJECTION = 256


class BertT(nn.Module):
    """One more Transformer layer over the encoder's tokens, read at the first token."""

    def __init__(self, encoder: Any, dropout: float) -> None:
        super().__init__()
        self.base_model, self.config = encoder, encoder.config
        width = self.config.hidden_size
        self.layer = nn.TransformerEncoderLayer(width, _HEADS, dropout=dropout, batch_first=True)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, self.config.num_labels))

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Any:
        tokens = self.base_model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        tokens = self.layer(tokens, src_key_padding_mask=attention_mask == 0)
        return SequenceClassifierOutput(logits=self.head(tokens[:, 0]))


class Dba(nn.Module):
    """A projection, a bidirectional LSTM, and attention pooling over the tokens that are not padding."""

    def __init__(self, encoder: Any, dropout: float) -> None:
        super().__init__()
        self.base_model, self.config = encoder, encoder.config
        self.projection = nn.Linear(self.config.hidden_size, _PROJECTION)
        # One LSTM for each direction: packed sequences would keep padding out too, but miss the CPU's fused kernel.
        self.onward = nn.LSTM(_PROJECTION, _PROJECTION, batch_first=True)
        self.reverse = nn.LSTM(_PROJECTION, _PROJECTION, batch_first=True)
        self.attention = nn.Linear(2 * _PROJECTION, 1)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * _PROJECTION, self.config.num_labels))

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Any:
        tokens = self.projection(self.base_model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state)
        rows, places = (torch.arange(size, device=tokens.device) for size in attention_mask.shape)
        mirror = rows[:, None], (attention_mask.sum(1, keepdim=True) - 1 - places) % len(places)
        states = torch.cat([self.onward(tokens)[0], self.reverse(tokens[mirror])[0][mirror]], dim=-1)
        weights = self.attention(states).masked_fill(attention_mask[..., None] == 0, -torch.inf).softmax(dim=1)
        return SequenceClassifierOutput(logits=self.head((weights * states).sum(dim=1)))


def pretrained_network(recipe: Recipe, classes: int) -> Any:
    config = AutoConfig.from_pretrained(recipe.encoder, id2label=dict(enumerate(LABEL_TEXTS[:classes])))
    config.label2id = {text: label for label, text in config.id2label.items()}
    config.classifier_dropout = config.cls_dropout = recipe.dropout  # its names in BERT's family and in DeBERTa
    # Some checkpoints are stored in half precision, in which small updates vanish.
    encoder = _auto_class(recipe).from_pretrained(
        recipe.encoder, config=config, dtype=torch.float32, ignore_mismatched_sizes=True
    )
    _freeze(encoder.base_model, recipe.freeze_layers)
    return _with_head(encoder, recipe)


def blank_network(recipe: Recipe, config: Any) -> Any:
    return _with_head(_auto_class(recipe).from_config(config, dtype=torch.float32), recipe)


def _auto_class(recipe: Recipe) -> Any:
    return AutoModelForSequenceClassification if recipe.architecture == Architecture.ENCODER else AutoModel


def _with_head(encoder: Any, recipe: Recipe) -> Any:
    if recipe.architecture == Architecture.ENCODER:
        return encoder
    return (BertT if recipe.architecture == Architecture.BERT_T else Dba)(encoder, recipe.dropout)


def _freeze(encoder: Any, count: int) -> None:
    if not count:
        return
    depth = encoder.config.num_hidden_layers
    stacks = (list(part) for part in encoder.modules() if isinstance(part, nn.ModuleList) and len(part) == depth)
    layers: list[nn.Module] = next(stacks, [])
    if count > len(layers):
        raise ProvenanceError(f"This encoder has {len(layers)} layers that can be frozen; lower --freeze-layers.")
    for part in encoder.embeddings, *layers[:count]:
        part.requires_grad_(False)
