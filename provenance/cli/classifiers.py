"""Commands."""

import typer

app = typer.Typer()
evaluate = typer.Typer()
