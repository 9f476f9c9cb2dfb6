"""The JSON report. docs/reports.md describes each field; raise VERSION when one is removed or changes its meaning."""

from typing import Any

from pydantic_core import to_json

from provenance.reports.model import Entry, Report

VERSION = 1


def render(report: Report) -> bytes:
    basis = report.basis
    fields = {
        "schema": "provenance-report",
        "schema_version": VERSION,
        "exported_at": report.exported_at,
        "signer": report.signer,
        "subject": report.subject,
        "audit": {"id": basis.audit_id, "name": basis.audit_name},
        "revision": {
            "number": basis.revision,
            "latest": basis.latest_revision,
            "created_at": basis.revised_at,
            "cause": basis.cause,
        },
        "settings": {
            "alpha": basis.alpha,
            "allowed_roles": basis.allowed_roles,
            "shared_by": basis.shared_by,
            "template_sha256": basis.template_sha256,
        },
        "keys": basis.keys,
        "versions": basis.versions,
        "log": {"consulted": basis.log_consulted, "from": basis.log_from, "to": basis.log_to},
        "documents": [_document(entry) for entry in report.entries],
    }
    return to_json(fields, indent=2, ensure_ascii=True) + b"\n"


def _document(entry: Entry) -> dict[str, Any]:
    reviews = [{name: value for name, value in vars(review).items() if name != "label"} for review in entry.reviews]
    more = {"submitted_at": entry.submitted_at, "excused": entry.evidence.excused, "notes": entry.evidence.notes}
    return {**entry.line, **more, "reviews": reviews}
