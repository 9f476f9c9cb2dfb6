"""The network in torch, for training. provenance/roles/network.py runs the same one in numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from provenance.roles.network import HEADS, LAYERS, Intent, Place
from provenance.roles.tokens import SHAPES, TOKENS, Vocabulary

PADDING = -1
_PIECE_LEVELS, _LAYER_LEVELS = 7, 24  # a stored row's integers run from minus this to plus this


@dataclass(frozen=True)
class Row:
    """One message, or a batch of them."""

    ids: Tensor
    shapes: Tensor
    addressed: Tensor  # for each token: 1 in an instruction, 0 in a supplied text, PADDING past the end
    place: Tensor
    intents: Tensor  # true for each intent that would be right

    @staticmethod
    def batch(rows: Sequence["Row"]) -> "Row":
        return Row(
            pad_sequence([row.ids for row in rows], batch_first=True),
            pad_sequence([row.shapes for row in rows], batch_first=True),
            pad_sequence([row.addressed for row in rows], batch_first=True, padding_value=PADDING),
            torch.stack([row.place for row in rows]),
            torch.stack([row.intents for row in rows]),
        )


class Layer(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.attention, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, inner), nn.Linear(inner, width)
        self.attended, self.fed = nn.LayerNorm(width, 1e-12), nn.LayerNorm(width, 1e-12)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        projected = self.attention(states).float().unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        with torch.autocast("cpu", enabled=False):
            heard = functional.scaled_dot_product_attention(*projected, attn_mask=real[:, None, None])
        states = self.attended(states + self.merge(heard.transpose(1, 2).flatten(2)))
        return self.fed(states + self.narrow(functional.gelu(self.widen(states))))


class Model(nn.Module):
    def __init__(self, vocabulary: Vocabulary, width: int, inner: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        # These stay as they were pretrained, so that words which training never shows keep their neighbours.
        self.pieces = nn.Embedding(len(vocabulary.pieces), width).requires_grad_(False)
        self.positions = nn.Embedding(TOKENS, width).requires_grad_(False)
        self.embedded = nn.LayerNorm(width, 1e-12)
        self.shapes, self.places = nn.Embedding(SHAPES, width), nn.Embedding(len(Place), width)
        self.layers = nn.ModuleList(Layer(width, inner) for _ in range(LAYERS))
        self.addressed, self.intents = nn.Linear(width, 1), nn.Linear(2 * width, len(Intent))
        for added in self.shapes, self.places, self.intents:
            nn.init.zeros_(added.weight)

    def forward(self, batch: Row) -> tuple[Tensor, Tensor]:
        """Logits of the intents, (messages, intents), and of being addressed, (messages, tokens)."""
        real = batch.addressed != PADDING
        pieces = self.pieces(batch.ids)
        if self.training:
            pieces = pieces * (torch.rand(*real.shape, 1) > 0.04)
        states = self.embedded(pieces + self.positions.weight[: real.shape[1]])
        states = states + self.shapes(batch.shapes) + self.places(batch.place)[:, None]
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            for layer in self.layers:
                states = layer(states, real)
        addressed = self.addressed(states)
        shares = addressed.sigmoid() * real[..., None]
        instruction = (states * shares).sum(1) / (shares.sum(1) + 0.5)
        return self.intents(torch.cat([states[:, 0], instruction], -1)), addressed[..., 0]

    def loss(self, batch: Row) -> Tensor:
        intents, addressed = self(batch)
        chances, real = intents.log_softmax(-1), batch.addressed != PADDING
        right = chances.masked_fill(~batch.intents, -torch.inf).logsumexp(-1)
        tags = functional.binary_cross_entropy_with_logits(addressed, batch.addressed.clamp(min=0), reduction="none")
        return ((tags * real).sum(1) / real.sum(1) - 0.97 * right - 0.03 * chances.mean(-1)).mean()

    def save(self, path: Path) -> None:
        arrays = {"vocabulary": np.frombuffer("\n".join(self.vocabulary.pieces).encode(), np.uint8)}
        for name, tensor in self.state_dict().items():
            if name == "pieces.weight" or (name.startswith("layers.") and tensor.ndim == 2):
                scales = tensor.abs().amax(1, keepdim=True) / (_LAYER_LEVELS if "layers" in name else _PIECE_LEVELS)
                arrays[name], arrays[f"{name}.scales"] = (tensor / scales).round().char().numpy(), scales.numpy()
            else:
                arrays[name] = tensor.half().numpy()
        np.savez_compressed(path, allow_pickle=False, **arrays)
