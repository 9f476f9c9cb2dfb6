"""The generation log."""

from datetime import datetime
from typing import Any

from sqlmodel import JSON, Field, SQLModel

from provenance.store.tables.base import now


class GenerationRow(SQLModel, table=True):
    __tablename__ = "generation"

    id: int | None = Field(default=None, primary_key=True)  # local to this database
    uid: str = Field(unique=True)  # the generation_id that users see, the same on every machine
    created_at: datetime = Field(default_factory=now, index=True)
    role: str
    role_source: str  # "given", "classifier", "meta-prompt" or "unsure"
    role_confidence: float | None = None
    model: str
    sampling: dict[str, Any] = Field(sa_type=JSON)
    key: str  # fingerprint; an imported log may name a key that is not here
    p_value: float | None = None  # the mark's strength in the finished reply
    finish_reason: str | None = None  # "stop", "length" or "cancelled"; None while streaming, or after a kill
    claimed_user: str | None = None  # unverified
    own_share: float | None = None  # the share of the reply that came from the request
    erased_at: datetime | None = None
    context: list[dict[str, str]] = Field(default_factory=list, sa_type=JSON)  # earlier turns: role, content
    request: str
    reply: str = ""
