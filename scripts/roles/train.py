"""Trains provenance/roles/weights.npz.

Run from the root: python -m scripts.roles.train --corpus DIR [--validate] [--checkpoint FILE]

The first stage learns from the instruction patterns and some writers' requests, and the second adds the other writers.
Validation repeats the second stage without one writer at a time, so it costs little more than training.
"""

import copy
import random
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_model, save_model

from benchmarks.common import parser
from provenance.roles.classifier import WEIGHTS
from provenance.roles.network import Intent, Place
from scripts.roles.examples import (
    HERE,
    Composer,
    Example,
    Instruction,
    Request,
    instructions,
    natural_requests,
    passages,
)
from scripts.roles.fitting import batches, encode, fit
from scripts.roles.model import Model, Row
from scripts.roles.pretrained import pretrained

VALIDATED = "c", "d"  # writers
SECOND_STAGE = *VALIDATED, "f"
THRESHOLDS = 0.5, 0.6, 0.7, 0.8, 0.9


def copies(instruction: Instruction) -> int:
    """Patterns with a choice of words stand for many instructions."""
    if instruction.family.startswith("paste/bare"):
        return 6
    slots = set(re.findall(r"{(\w+)}", instruction.wording)) - {"topic", "text", "line", "mail", "notes"}
    return 5 if slots else 1


def learn(model: Model, composer: Composer, lines: list[Instruction], requests: list[Request], rate: float) -> None:
    examples = [*map(composer.example, lines), *map(composer.variation, requests)]
    fit(model, batches(model.vocabulary, examples), rate)


def second_stage(first: Model, domains: list[list[str]], lines: list[Instruction], requests: list[Request]) -> Model:
    model, new = copy.deepcopy(first), [request for request in requests if request.writer in SECOND_STAGE]
    # Whole requests all ask for something, so bare texts must weigh against them.
    bare = random.choices([line for line in lines if line.family.startswith("paste/bare")], k=len(new) // 3)
    rehearsed = random.sample(lines, 2 * len(new)) + bare
    learn(model, Composer(domains, requests, seed=1), rehearsed, requests + 3 * new, 1e-4)
    return model


@torch.no_grad()
def creative_chances(model: Model, requests: Sequence[Request]) -> NDArray[np.float32]:
    rows = [encode(model.vocabulary, Example.of((), [(request.prompt, True)], Place.OPENING)) for request in requests]
    scores = torch.cat([model.eval()(Row.batch(rows[start : start + 8]))[0] for start in range(0, len(rows), 8)])
    return scores.softmax(-1)[:, [Intent.COMPOSE, Intent.EXTEND]].sum(1).numpy()


def validate(first: Model, domains: list[list[str]], lines: list[Instruction], requests: list[Request]) -> None:
    tested, chances = [], []
    for writer in VALIDATED:
        model = second_stage(first, domains, lines, [request for request in requests if request.writer != writer])
        left_out = [request for request in requests if request.writer == writer]
        tested += left_out
        chances += creative_chances(model, left_out).tolist()
    for request, chance in zip(tested, chances, strict=True):
        if (chance >= 0.5) != request.creative:
            print(f"{request.writer} {chance:.2f} {request.prompt[:200]!r}")
    creative = np.array([request.creative for request in tested])
    print(f"{len(tested):,} requests\nthreshold  accuracy  editing taken for creative  creative taken for editing")
    for threshold in THRESHOLDS:
        called = np.array(chances) >= threshold
        rates = (called == creative).mean(), called[~creative].mean(), 1 - called[creative].mean()
        print("{:9}  {:8.1%}  {:26.1%}  {:26.1%}".format(threshold, *rates))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--validate", action="store_true", help="cross-validate, and write no weights")
    arguments.add_argument("--checkpoint", type=Path, help="keeps the first stage; delete it when its data changes")
    options = arguments.parse_args()
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    random.seed(0)
    domains, written, requests = passages(options.corpus), instructions(), natural_requests()
    lines = [line for line in written for _ in range(copies(line))]
    early = [request for request in requests if request.writer not in SECOND_STAGE]
    print(f"{len(written):,} instructions and {len(requests):,} whole requests", flush=True)

    wordings = [path.read_text(encoding="utf-8") for path in sorted(HERE.glob("*/*.txt"))]
    sample = [text[:1000] for texts in domains for text in texts[:200]]
    model = pretrained(wordings + [request.prompt for request in early], sample)
    if options.checkpoint and options.checkpoint.exists():
        load_model(model, options.checkpoint)
    else:
        learn(model, Composer(domains, early, seed=0), 5 * lines, 7 * early, 3e-4)
        if options.checkpoint:
            save_model(model, str(options.checkpoint))

    torch.manual_seed(1)
    random.seed(1)
    if options.validate:
        validate(model, domains, lines, requests)
    else:
        second_stage(model, domains, lines, requests).save(WEIGHTS)
        print(f"Wrote {WEIGHTS.name}, {WEIGHTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
