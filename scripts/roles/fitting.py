"""Gradient descent on composed messages."""

import random
from collections.abc import Iterable, Sequence

import torch

from provenance.roles.decision import ends
from provenance.roles.network import Intent
from provenance.roles.tokens import CHARACTERS_A_TOKEN, TOKENS, Vocabulary
from scripts.roles.examples import Example
from scripts.roles.model import Model, Row

BATCH = 24


def batches(vocabulary: Vocabulary, examples: Iterable[Example]) -> list[Row]:
    """Messages of about one length go together, so that little is padding."""
    rows = sorted((encode(vocabulary, e) for e in examples), key=lambda row: len(row.ids) + 3 * random.random())
    cut = [Row.batch(rows[start : start + BATCH]) for start in range(0, len(rows), BATCH)]
    return random.sample(cut, len(cut))


def encode(vocabulary: Vocabulary, example: Example) -> Row:
    tokens, marks = vocabulary.tokenise(example.text), ends(example.addressed, TOKENS * CHARACTERS_A_TOKEN)
    addressed = [float(marks[start : start + 1] == "1") for start in tokens.starts]
    intents = [intent in example.intents for intent in Intent]
    return Row(*map(torch.tensor, (tokens.ids, tokens.shapes, addressed, int(example.place), intents)))


def fit(model: Model, steps: Sequence[Row], rate: float) -> None:
    """One pass. The parts that were not pretrained learn ten times as fast."""
    old = [*model.layers.parameters(), *model.embedded.parameters()]
    new = [p for part in (model.shapes, model.places, model.addressed, model.intents) for p in part.parameters()]
    groups = [{"params": old, "lr": rate}, {"params": new, "lr": 10 * rate}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 25, 1 - step / len(steps)))
    model.train()
    for batch in steps:
        optimiser.zero_grad()
        model.loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(old + new, 1.0, foreach=True)
        optimiser.step()
        schedule.step()
    model.eval()
