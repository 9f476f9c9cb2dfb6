"""`role`."""

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from provenance.cli.shared import Config, Json, open_workspace, print_json, print_table, progress_bar
from provenance.errors import ProvenanceError
from provenance.progress import Progress

if TYPE_CHECKING:
    from provenance.generation.model import LanguageModel

app = typer.Typer()


@app.command()
def role(
    context: typer.Context,
    prompt: Annotated[str | None, typer.Argument(help="The request; - is standard input.")] = None,
    batch: Annotated[Path | None, typer.Option(metavar="FILE", help='Rows with "id" and "prompt".')] = None,
    method: Annotated[Literal["auto", "classifier", "meta-prompt"] | None, typer.Option(help="How to infer.")] = None,
    model: Annotated[str | None, typer.Option(help="For the meta-prompt: a Hugging Face name, or a folder.")] = None,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """Say which role a request asks for. Nothing is written or logged."""
    if (prompt is None) == (batch is None):
        context.fail("Give either a prompt or --batch FILE.")
    from provenance.workflows.roles import infer_role

    settings = open_workspace(config, inference={"method": method}, generation={"model": model}).settings
    requests = _read_batch(batch) if batch else [(1, _read_prompt(prompt or ""))]

    @cache
    def load_model() -> "LanguageModel":
        from provenance.generation.model import LanguageModel

        return LanguageModel.load(settings.generation)

    table = []
    with progress_bar() as show:
        for done, (row_id, request) in enumerate(requests, 1):
            decision = infer_role(settings, request, load_model=load_model)
            if as_json:
                confidence = round(decision.confidence, 4)
                print_json({"id": row_id, "role": decision.role, "confidence": confidence, "source": decision.source})
            else:
                table.append((str(row_id), decision.role, f"{decision.confidence:.2f}", decision.source))
            if batch:
                show(Progress("Reading requests", done, len(requests)))
    if batch and table:
        print_table(("Id", "Role", "Confidence", "Source"), table)
    elif table:
        print("{1} (confidence {2}, {3})".format(*table[0]))


def _read_prompt(prompt: str) -> str:
    if not (text := sys.stdin.read() if prompt == "-" else prompt).strip():
        raise ProvenanceError("The prompt is empty; give the text of a request.")
    return text


def _read_batch(path: Path) -> list[tuple[object, str]]:
    """Every row is checked before any is answered."""
    from provenance.reading.rows import read_rows

    requests = []
    for row in read_rows(path, column="prompt"):
        prompt = row.fields["prompt"]
        if not (isinstance(prompt, str) and prompt.strip()):
            raise ProvenanceError(f'{path}, line {row.line}: "prompt" holds no text; fill it in or remove the row.')
        requests.append((row.fields.get("id", row.line), prompt))
    if not requests:
        raise ProvenanceError(f'{path} holds no rows; give one a line, each with "id" and "prompt".')
    return requests
