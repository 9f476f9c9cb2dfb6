"""The network's starting point: a pretrained encoder with fewer word pieces."""

from collections import Counter
from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from provenance.roles.tokens import SYMBOLS, TOKENS, Vocabulary, normalise
from scripts.roles.model import Model

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PIECES = 16000


@torch.no_grad()
def pretrained(requests: Sequence[str], passages: Sequence[str]) -> Model:
    """Keeps every piece of `requests`, and the commonest of `passages`."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    used, common = (
        Counter(piece for text in texts for piece in dict.fromkeys(tokenizer.tokenize(normalise(text), verbose=False)))
        for texts in (requests, passages)
    )
    single = sorted(piece for piece in tokenizer.get_vocab() if len(piece.removeprefix("##")) == 1)
    ranked = [piece for piece in (*single, *used, *dict(common.most_common())) if piece.isascii()]
    vocabulary = Vocabulary(list(dict.fromkeys([*SYMBOLS, *ranked]))[:PIECES])

    model, tables = Model(vocabulary, encoder.config.hidden_size, encoder.config.intermediate_size), encoder.embeddings
    model.pieces.weight.copy_(tables.word_embeddings.weight[tokenizer.convert_tokens_to_ids(vocabulary.pieces)])
    model.positions.weight.copy_(tables.position_embeddings.weight[:TOKENS] + tables.token_type_embeddings.weight[0])
    model.embedded = tables.LayerNorm
    for layer, source in zip(model.layers, encoder.encoder.layer, strict=True):
        parts = source.attention.self.query, source.attention.self.key, source.attention.self.value
        layer.attention.weight.copy_(torch.cat([part.weight for part in parts]))
        layer.attention.bias.copy_(torch.cat([part.bias for part in parts]))
        layer.merge, layer.attended = source.attention.output.dense, source.attention.output.LayerNorm
        layer.widen, layer.narrow, layer.fed = source.intermediate.dense, source.output.dense, source.output.LayerNorm
    return model
