"""How a finding is shown in a table."""

from textual.content import Content

from provenance.classifiers.labels import SHORT_NAMES
from provenance.tui import look
from provenance.tui.names import Names
from provenance.tui.widgets.table import Column
from provenance.workflows.browse import Browser, Order
from provenance.workflows.findings import Finding


def document_column(browser: Browser, names: Names) -> Column[Finding]:
    order = None if names.hidden else Order.NAME
    return Column("Document", lambda f: names.document(f, browser.folder), 14, grow=3, keep_end=True, order=order)


def verdict_badge(browser: Browser, verdict: str) -> Content:
    return look.badge(verdict, browser.revision.options.allowed_roles, browser.workspace.settings.role_names)


def finding_columns(browser: Browser, names: Names) -> list[Column[Finding]]:
    def review(finding: Finding) -> str:
        return decision.label if (decision := browser.decisions.get(finding.document_id)) else ""

    badges = max((verdict_badge(browser, verdict).cell_length for verdict in browser.audit.counts), default=0)
    submitter = Column[Finding]("Submitter", lambda f: names.person(f.submitter), 11, grow=1, order=Order.SUBMITTER)
    return [
        document_column(browser, names),
        *([submitter] if browser.has_submitters and not names.hidden else []),
        Column("Verdict", lambda f: verdict_badge(browser, f.verdict), max(badges, 9), order=Order.VERDICT),
        Column("Evidence", _kinds, 10, needs=90 * (badges > 14 and browser.has_submitters), order=Order.MARK),
        Column("Words", lambda f: f"{f.evidence.words:,}", 9, needs=100, right=True, order=Order.WORDS),
        Column("Review", review, 14, order=Order.REVIEW),
        Column("Style (a hint)", _hint, 15, grow=1, needs=120),
    ]


def _kinds(finding: Finding) -> Content:
    marked = {passage.excuse for passage in finding.evidence.passages_at(finding.alpha)}
    logged = {match.excuse for match in finding.evidence.log}
    if counted := ["mark"] * (None in marked) + ["log"] * (None in logged):
        return look.text(" + ".join(counted))
    return look.text(", ".join(sorted(filter(None, marked | logged))), look.MUTED)


def _hint(finding: Finding) -> Content:
    label = finding.hint.label if finding.hint else None
    return look.text("" if label is None else SHORT_NAMES[label], look.MUTED)
