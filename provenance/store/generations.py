"""Writing replies to the log as they grow."""

from sqlalchemy import update
from sqlmodel import Session, col

from provenance.store.tables.log import GenerationRow


def start_generation(session: Session, row: GenerationRow) -> int:
    session.add(row)
    session.flush()
    assert row.id is not None
    return row.id


def extend_generation(
    session: Session, generation: int, reply: str, finish_reason: str | None, p_value: float | None
) -> None:
    """A reply that was erased while it was being written stays erased."""
    this = (col(GenerationRow.id) == generation) & col(GenerationRow.erased_at).is_(None)
    session.exec(update(GenerationRow).where(this).values(reply=reply, finish_reason=finish_reason, p_value=p_value))
