"""Queries on revisions and findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row, case, delete, func, insert, literal
from sqlalchemy import select as select_columns
from sqlmodel import Session, SQLModel, col, select

from provenance.store.tables.audits import FindingRow, RevisionRow
from provenance.store.tables.documents import AuditRow, DocumentRow
from provenance.store.tables.log import GenerationRow

_FINDING, _DOCUMENT = SQLModel.metadata.tables["finding"], SQLModel.metadata.tables["document"]
WITH_DOCUMENT = select_columns(
    _FINDING, _DOCUMENT.c.name, _DOCUMENT.c.sha256, _DOCUMENT.c.submitter, _DOCUMENT.c.submitted_at
).join(_DOCUMENT)


def all_audits(session: Session) -> list[AuditRow]:
    """The newest first."""
    return list(session.exec(select(AuditRow).order_by(col(AuditRow.id).desc())))


def audits_named_like(session: Session, prefix: str) -> list[AuditRow]:
    named = select(AuditRow).where(col(AuditRow.name).startswith(prefix, autoescape=True))
    return list(session.exec(named.order_by(col(AuditRow.id))))


def find_revision(session: Session, audit_id: int | None, number: int | None = None) -> RevisionRow | None:
    """The latest, unless a number is given."""
    revisions = select(RevisionRow).where(RevisionRow.audit_id == audit_id).order_by(col(RevisionRow.number).desc())
    return session.exec(revisions.where(RevisionRow.number == number) if number else revisions).first()


def add_revision(session: Session, row: RevisionRow) -> RevisionRow:
    latest = find_revision(session, row.audit_id)
    row.number = latest.number + 1 if latest else 1
    session.add(row)
    session.flush()
    return row


def copy_revision(session: Session, old: RevisionRow, verdicts: dict[str, str], **changes: Any) -> RevisionRow:
    """A new revision with the same findings, except that `verdicts` maps a finding's ladder to its new verdict."""
    new = add_revision(session, RevisionRow(**old.model_dump(exclude={"id", "created_at"}) | changes))
    verdict = case(verdicts, value=_FINDING.c.ladder, else_=_FINDING.c.verdict) if verdicts else _FINDING.c.verdict
    replaced = {"revision_id": literal(new.id), "verdict": verdict}
    rows = select_columns(*(replaced.get(column.name, column) for column in _FINDING.c))
    session.exec(insert(_FINDING).from_select(list(_FINDING.c), rows.where(_FINDING.c.revision_id == old.id)))
    return new


def last_document(session: Session, audit_id: int | None) -> int:
    return session.exec(select(func.max(DocumentRow.id)).where(DocumentRow.audit_id == audit_id)).one() or 0


def last_examined(session: Session, revision_id: int | None) -> int:
    return (
        session.exec(select(func.max(FindingRow.document_id)).where(FindingRow.revision_id == revision_id)).one() or 0
    )


def log_gained_the_past(session: Session, revision: RevisionRow) -> bool:
    """Whether replies from before the revision's last run have entered the log since, as they do by import."""
    late = (col(GenerationRow.id) > revision.log_mark, col(GenerationRow.created_at) <= revision.examined_at)
    return session.exec(select(GenerationRow.id).where(*late).limit(1)).first() is not None


def put_findings(session: Session, rows: Sequence[dict[str, Any]]) -> None:
    """Findings whose document was erased meanwhile are dropped."""
    wanted = [row["document_id"] for row in rows]
    if wanted:
        alive = set(session.exec(select(DocumentRow.id).where(col(DocumentRow.id).between(min(wanted), max(wanted)))))
        if kept := [row for row in rows if row["document_id"] in alive]:
            session.connection().execute(insert(_FINDING).prefix_with("OR REPLACE"), kept)


def drop_findings_after(session: Session, revision_id: int | None, document_id: int) -> None:
    session.exec(delete(_FINDING).where(_FINDING.c.revision_id == revision_id, _FINDING.c.document_id > document_id))


def ladder_counts(session: Session, revision_id: int | None) -> Counter[tuple[str, str]]:
    """How many findings have each (verdict, ladder)."""
    groups = select(FindingRow.verdict, FindingRow.ladder, func.count()).where(FindingRow.revision_id == revision_id)
    counts = session.exec(groups.group_by(FindingRow.verdict, FindingRow.ladder))
    return Counter({(verdict, ladder): count for verdict, ladder, count in counts})


def finding_rows(
    session: Session, revision_id: int | None, *, document_id: int | None = None, with_spans: bool = False
) -> Iterator[Row[Any]]:
    """Findings with their document's name, hash, submitter and time, streamed in the documents' order."""
    query = WITH_DOCUMENT.where(_FINDING.c.revision_id == revision_id).order_by(_FINDING.c.document_id)
    if document_id is not None:
        query = query.where(_FINDING.c.document_id == document_id)
    if with_spans:
        query = query.where(_FINDING.c.spans > 0)
    yield from session.connection().execute(query.execution_options(yield_per=1000))
