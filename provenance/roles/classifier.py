"""The default method, for the roles assistive and creative.

The network reads each message for its intent. A message that gives no order of its own takes its role from the turns
before it.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np

from provenance.roles.decision import RoleDecision, RoleSource, Turns
from provenance.roles.network import Floats, Intent, Network, Place, Reading
from provenance.roles.tokens import TOKENS

ROLES = ASSISTIVE, CREATIVE = "assistive", "creative"
WEIGHTS = Path(__file__).with_name("weights.npz")
CREATIVE_FROM = 0.8  # the probability that a creative decision needs; chosen by cross-validation

_ASSISTIVE_FROM = 0.6  # below this the role is the same, but the log says that it was unsure
_TOKENS_IN_ALL = 160  # read of a request and its earlier turns together, which bounds the time
_EARLIER_TOKENS = 32  # the smallest share of an earlier message
_SHORT_REPLY = 400  # characters
_INVITATION = re.compile(
    r"^\W*(sure|ok|okay|of course)\W*$|\?\s*$|\b(paste|go ahead|send it|please (send|share|provide|tell me))\b", re.I
)


@cache
def load_network() -> Network:
    return Network.load(WEIGHTS)


def classify(request: str, context: Turns = ()) -> RoleDecision:
    return decide(*role_probabilities(load_network(), request, context))


def decide(assistive: float, creative: float) -> RoleDecision:
    """What the two probabilities leave over is the chance that nothing was asked. It counts half for each role."""
    lean = (creative - assistive) / 2
    if creative >= CREATIVE_FROM:
        return RoleDecision(CREATIVE, 0.5 + lean, RoleSource.CLASSIFIER)
    return RoleDecision(
        ASSISTIVE, 0.5 - lean, RoleSource.CLASSIFIER if assistive >= _ASSISTIVE_FROM else RoleSource.UNSURE
    )


def role_probabilities(network: Network, request: str, context: Turns = ()) -> tuple[float, float]:
    """Of assistive and of creative. `standing` holds the probabilities of the order in force: edit, compose, extend."""
    tokens = network.vocabulary.tokenise(request)
    spare = _TOKENS_IN_ALL - len(tokens.ids)
    asked = [i for i, turn in enumerate(context) if turn["role"] != "assistant"]
    earlier = asked[:1] + asked[1:][1 - spare // _EARLIER_TOKENS :]  # the first, and the latest that fit
    first_reply = next((i for i, turn in enumerate(context) if turn["role"] == "assistant"), len(context))
    messages = [
        (
            network.vocabulary.tokenise(context[i]["content"], min(TOKENS, spare // len(earlier))),
            Place.SYSTEM if context[i]["role"] != "user" else Place.LATER if i > first_reply else Place.OPENING,
        )
        for i in earlier
    ]
    *readings, last = network.read([*messages, (tokens, Place.LATER if first_reply < len(context) else Place.OPENING)])

    standing, awaited = np.zeros(3, np.float32), False
    for i, reading in zip(earlier, readings, strict=True):
        standing = _advance(standing, awaited, reading)
        reply = context[i + 1]["content"] if i + 1 < len(context) and i + 1 not in asked else None
        awaited = reply is not None and not reading.has_text and _asks_for_more(reply)
    edit, compose, extend = _advance(standing, awaited, last)
    return float(edit), float(compose + extend)


def _advance(standing: Floats, awaited: bool, reading: Reading) -> Floats:
    own, pasted, neutral = reading.intents[: Intent.PASTE], *reading.intents[Intent.PASTE :]
    # A text pasted after "explain tides" is no part of that order, unless the assistant asked for it.
    result = own + neutral * standing + pasted * standing * (1, awaited, 1)
    if awaited and reading.has_text:
        # This is the text that was promised for editing, and any orders in it are its own.
        result = result * (1 - standing[Intent.EDIT]) + (standing[Intent.EDIT], 0, 0)
    return np.asarray(result, np.float32)


def _asks_for_more(reply: str) -> bool:
    return len(reply) <= _SHORT_REPLY and _INVITATION.search(reply) is not None
