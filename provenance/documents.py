"""A document as the readers deliver it and the store keeps it."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Layout:
    """What a format knows beyond the text. Offsets are characters of the extracted text."""

    pages: tuple[int, ...] = ()  # where each page starts; empty for formats without pages
    quotes: tuple[tuple[int, int], ...] = ()  # block quotations
    notes: tuple[str, ...] = ()  # sentences for the auditor, such as which pages had no text


@dataclass(frozen=True)
class Document:
    name: str  # the row's id, or the file's path (archive.zip/member inside archives)
    text: str
    submitter: str | None = None
    submitted_at: datetime | None = None  # aware; the latest moment at which it can have been handed in
    layout: Layout = Layout()
