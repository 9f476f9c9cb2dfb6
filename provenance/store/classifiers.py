"""The registry of trained classifiers."""

from dataclasses import asdict

from sqlmodel import Session, col, select

from provenance.classifiers.records import ClassifierRecord
from provenance.store.tables.classifiers import ClassifierRow


def add_classifier(session: Session, record: ClassifierRecord) -> None:
    session.add(ClassifierRow(**asdict(record)))


def all_classifiers(session: Session) -> list[ClassifierRecord]:
    rows = session.exec(select(ClassifierRow).order_by(col(ClassifierRow.created_at)))
    return [ClassifierRecord(**row.model_dump()) for row in rows]


def delete_classifier(session: Session, name: str) -> None:
    if row := session.get(ClassifierRow, name):
        session.delete(row)


def has_classifier(session: Session, name: str) -> bool:
    return session.get(ClassifierRow, name) is not None
