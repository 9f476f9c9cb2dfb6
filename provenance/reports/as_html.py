"""The HTML report: one file with no script, which fetches nothing."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from provenance.reports.blocks import COLOURS
from provenance.reports.model import Report
from provenance.reports.page import lay_out


def render(report: Report) -> bytes:
    return _template().render(page=lay_out(report), colours=COLOURS).encode()


@cache
def _template() -> Template:
    loader = PackageLoader("provenance.reports")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html")
