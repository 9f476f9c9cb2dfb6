"""Queries on keys."""

from sqlmodel import Session, col, select

from provenance.errors import ProvenanceError
from provenance.store.tables.keys import KeyRow


def all_keys(session: Session) -> list[KeyRow]:
    """The oldest first."""
    return list(session.exec(select(KeyRow).order_by(col(KeyRow.created_at), col(KeyRow.fingerprint))))


def find_key(session: Session, prefix: str) -> KeyRow:
    found = [row for row in all_keys(session) if prefix and row.fingerprint.startswith(prefix.lower())]
    if len(found) != 1:
        problem = "Several keys start" if found else "No key starts"
        raise ProvenanceError(f'{problem} with "{prefix}"; take a fingerprint from `provenance keys list`.')
    return found[0]
