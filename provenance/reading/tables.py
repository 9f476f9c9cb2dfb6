"""Rows as documents."""

import re
from datetime import UTC, datetime, timedelta
from typing import IO

from provenance.documents import Document, Layout
from provenance.errors import ProvenanceError
from provenance.reading.platforms import latest_moment
from provenance.reading.rows import Row

_BLOCK = 1 << 20
_TO_THE_SECOND = re.compile(r"\d\d:\d\d:\d\d")


def measure(stream: IO[bytes], most: int) -> tuple[int, int]:
    """Bytes (counted no further than just past `most`) and lines. A damaged table fails here, before any row counts."""
    size = lines = 0
    while size <= most and (block := stream.read(_BLOCK)):
        size, lines = size + len(block), lines + block.count(b"\n")
    stream.seek(0)
    return size, lines


def row_id(row: Row) -> str | None:
    return _cell(row, "id")


def row_document(row: Row, name: str, column: str) -> Document:
    text = row.fields[column]
    if text is not None and not isinstance(text, str):
        raise ProvenanceError(f'Its "{column}" is not a string; put the text in quotation marks.')
    submitted_at, layout = None, Layout()
    if stated := _cell(row, "submitted_at"):
        try:
            submitted_at = _latest(stated)
        except (ValueError, OverflowError):
            layout = Layout(notes=("Its submitted_at was not used; write it like 2025-03-04T17:30:00+01:00.",))
    return Document(name, text or "", row_submitter(row), submitted_at, layout)


def row_submitter(row: Row) -> str | None:
    return _cell(row, "submitter")


def _cell(row: Row, name: str) -> str | None:
    value = row.fields.get(name)
    return None if value is None else str(value).strip() or None


def _latest(stated: str) -> datetime:
    """Only ISO 8601, since 03/04/2025 is two different days."""
    moment = datetime.fromisoformat(stated)
    if moment.tzinfo is None and moment.time() == datetime.min.time():  # how spreadsheets write a bare date, too
        moment += timedelta(days=1)
    else:
        moment += timedelta(seconds=1 if _TO_THE_SECOND.search(stated) else 60)
    return moment.astimezone(UTC) if moment.tzinfo else latest_moment(moment)
