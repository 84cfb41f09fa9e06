"""Commands that read or make a table."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import latentry
from latentry.cli import options
from latentry.cli.options import DEFAULT_DB, items
from latentry.cli.output import emit_table, print_json, print_view, progress

app = Typer()


@app.command()
def discover(
    file: options.File,
    columns: options.Columns = None,
    exclude: options.Exclude = None,
    rows: Annotated[
        int | None,
        Option(metavar="N", help="FILE is a covariance or correlation matrix of N observations."),
    ] = None,
    missing: options.Missing = None,
    knowledge: Annotated[
        Path | None, Option(metavar="FILE", help="Background knowledge, in TOML.")
    ] = None,
    without: options.Without = None,
    rules: options.RuleFolder = None,
    alpha: options.Alpha = None,
    tolerance: Annotated[
        float | None, Option(help="The misfit that tests allow. By default, chosen from the data.")
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="The time allowed to one rule's query.")
    ] = None,
    db: options.Db = DEFAULT_DB,
    as_json: options.AsJson = False,
) -> None:
    """Find the latents behind the columns of a table."""
    with progress("reading the table") as report:
        result = latentry.discover(
            file if rows is None else None,
            covariance=None if rows is None else file,
            rows=rows,
            columns=items(columns),
            exclude=items(exclude),
            missing=items(missing),
            without=items(without) or (),
            alpha=alpha,
            tolerance=tolerance,
            knowledge=knowledge,
            rules=rules,
            db=db,
            timeout=timeout,
            progress=report,
        )
    print_view(result, as_json)
