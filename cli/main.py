"""The `latentry` command."""

import json
from dataclasses import asdict

import typer

import latentry

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.callback()
def overview() -> None:
    """Find the hidden causes behind a table of measurements."""


@app.command()
def discover(file: str, columns: str | None = None, db: str = "latentry.db") -> None:
    """Find the latents behind the columns of FILE."""
    result = latentry.discover(file, columns=columns.split(",") if columns else None, db=db)
    print(json.dumps([asdict(edge) for edge in result.edges], indent=2))


def main() -> None:
    app()
