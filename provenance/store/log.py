"""Reading and erasing the generation log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, col, func, or_, select, update

from provenance.store import log_index
from provenance.store.tables.base import now
from provenance.store.tables.log import GenerationRow

_ID, _UID, _CREATED = col(GenerationRow.id), col(GenerationRow.uid), col(GenerationRow.created_at)
_READABLE = col(GenerationRow.erased_at).is_(None)
_BY_ID = select(GenerationRow).where(col(GenerationRow.id) == bindparam("id"))


@dataclass(frozen=True)
class Coverage:
    """What an audit can consult. Erased generations count only towards `highest_id`."""

    entries: int
    highest_id: int
    first: datetime | None
    last: datetime | None


def coverage(session: Session) -> Coverage:
    # One aggregate to a query lets SQLite answer each from an end of an index.
    return Coverage(
        entries=session.exec(select(func.count(_CREATED)).where(_READABLE)).one(),
        highest_id=session.exec(select(func.max(_ID))).one() or 0,
        first=session.exec(select(func.min(_CREATED)).where(_READABLE)).one(),
        last=session.exec(select(func.max(_CREATED)).where(_READABLE)).one(),
    )


def save(session: Session, rows: Sequence[GenerationRow]) -> Sequence[GenerationRow]:
    """The rows, now with their ids."""
    session.add_all(rows)
    session.flush()
    return rows


def by_id(session: Session, number: int) -> GenerationRow | None:
    """For reading only. A row that this session holds has its unsaved changes; others bypass the slower ORM."""
    held = session.identity_map.get(session.identity_key(GenerationRow, number))
    return cast(GenerationRow | None, held or session.connection().execute(_BY_ID, {"id": number}).first())


def by_ids(session: Session, ids: Sequence[int]) -> Sequence[GenerationRow]:
    """The oldest first."""
    return session.exec(select(GenerationRow).where(_ID.in_(ids)).order_by(_CREATED, _ID)).all()


def by_uids(session: Session, uids: Sequence[str]) -> dict[str, GenerationRow]:
    return {row.uid: row for row in session.exec(select(GenerationRow).where(_UID.in_(uids)))}


def by_prefix(session: Session, prefix: str) -> Sequence[GenerationRow]:
    """The first two generations whose ids start so."""
    query = select(GenerationRow).where(_UID.between(prefix, prefix + "\U0010ffff"))
    return session.exec(query.order_by(_UID).limit(2)).all()


def newest(
    session: Session, search: str | None, since: datetime | None, until: datetime | None, limit: int | None, offset: int
) -> Sequence[GenerationRow]:
    query = select(GenerationRow).where(*_dated(since, until))
    if search:
        columns = (
            GenerationRow.uid,
            GenerationRow.role,
            GenerationRow.claimed_user,
            GenerationRow.request,
            GenerationRow.reply,
        )
        query = query.where(or_(*(col(column).contains(search, autoescape=True) for column in columns)))
    return session.exec(query.order_by(_CREATED.desc(), _ID.desc()).limit(limit).offset(offset)).all()


def between(session: Session, since: datetime | None, until: datetime | None) -> Iterator[GenerationRow]:
    """The oldest first, a few at a time."""
    query = select(GenerationRow).where(*_dated(since, until)).order_by(_CREATED, _ID)
    return iter(session.exec(query.execution_options(yield_per=1000)))


def erase_generations(session: Session, before: datetime) -> int:
    """Blank the older generations and say how many. Role, date, shares and sources stay, for findings and lineage."""
    # A reply that was still streaming when it was erased has grown again.
    holds_text = or_(_READABLE, col(GenerationRow.reply) != "")
    erasure = update(GenerationRow).where(*_dated(None, before), holds_text)
    erasure = erasure.values(erased_at=now(), request="", context=[], reply="", claimed_user=None, origins=None)
    count = session.connection().execute(erasure).rowcount
    if count:
        log_index.drop_erased(session)
    return count


def _dated(since: datetime | None, until: datetime | None) -> Iterator[ColumnElement[bool]]:
    if since:
        yield col(GenerationRow.created_at) >= since
    if until:
        yield col(GenerationRow.created_at) < until
