"""A key: a secret, with everything else that decoding needs."""

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from provenance.errors import ProvenanceError
from provenance.watermark import fixed, layered
from provenance.watermark.scheme import Scheme


@dataclass(frozen=True, eq=False)
class Key:
    scheme: str
    version: int
    roles: tuple[str, ...]
    parameters: Mapping[str, float]
    secret: bytes = field(repr=False)
    partition: bytes | None = field(default=None, repr=False)  # fixed only
    tokenizer: str | None = field(default=None, repr=False)  # fixed only: the text of a tokenizer.json

    @cached_property
    def fingerprint(self) -> str:
        """Names the key in public and reveals nothing of it."""
        return hashlib.sha256(b"provenance key fingerprint" + self.secret).hexdigest()[:16]

    @cached_property
    def mark(self) -> Scheme:
        if (self.scheme, self.version, self.parameters) == ("layered", 1, layered.PARAMETERS):
            return layered.Layered(self.secret, self.roles)
        if (self.scheme, self.version) == ("fixed", 1) and self.partition and self.tokenizer:
            coverage, bias = self.parameters["coverage"], self.parameters["bias"]
            return fixed.Fixed(self.roles, self.partition, self.tokenizer, coverage, bias)
        raise ProvenanceError(f"Key {self.fingerprint} was made by a newer version of provenance; upgrade to use it.")


def layered_key(roles: tuple[str, ...], secret: bytes | None = None) -> Key:
    return Key("layered", 1, roles, layered.PARAMETERS, secret or secrets.token_bytes(32))


def fixed_key(roles: tuple[str, ...], tokenizer: str, coverage: float, bias: float, secret: bytes | None = None) -> Key:
    secret = secret or secrets.token_bytes(32)
    parameters = {"coverage": float(fixed.exact_coverage(coverage)), "bias": bias}
    return Key(
        "fixed", 1, roles, parameters, secret, fixed.draw_partition(secret, roles, tokenizer, coverage), tokenizer
    )
