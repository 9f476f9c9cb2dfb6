"""Queries on reviews."""

from sqlmodel import Session, col, select

from provenance.store.tables.audits import ReviewRow
from provenance.store.tables.documents import DocumentRow


def review_rows(session: Session, audit_id: int, document_id: int | None = None) -> list[ReviewRow]:
    """The oldest first."""
    query = select(ReviewRow).join(DocumentRow).where(DocumentRow.audit_id == audit_id).order_by(col(ReviewRow.id))
    return list(session.exec(query if document_id is None else query.where(ReviewRow.document_id == document_id)))
