"""Commands that read or make a table."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import latentry
from latentry.cli import options
from latentry.cli.options import DEFAULT_DB, items
from latentry.cli.output import emit, emit_table, print_json, print_view, progress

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
    timeout: options.RuleTimeout = None,
    db: options.Db = DEFAULT_DB,
    as_json: options.AsJson = False,
) -> None:
    """Find the latents behind the columns of a table."""
    with progress("reading the table") as report:
        result = latentry.discover(
            file,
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


@app.command()
def lingam(
    file: options.File,
    columns: options.Columns = None,
    exclude: options.Exclude = None,
    missing: options.Missing = None,
    without: options.Without = None,
    rules: options.RuleFolder = None,
    alpha: options.Alpha = None,
    timeout: options.RuleTimeout = None,
    db: options.Db = DEFAULT_DB,
    as_json: options.AsJson = False,
) -> None:
    """Find the effects among columns with no hidden causes."""
    with progress("reading the table") as report:
        result = latentry.lingam(
            file,
            columns=items(columns),
            exclude=items(exclude),
            missing=items(missing),
            without=items(without) or (),
            alpha=alpha,
            rules=rules,
            db=db,
            timeout=timeout,
            progress=report,
        )
    print_view(result, as_json)


@app.command()
def pair(
    file: options.File,
    x: Annotated[str, Argument(metavar="X", help="A column.")],
    y: Annotated[str, Argument(metavar="Y", help="Another column.")],
    missing: options.Missing = None,
    alpha: options.Alpha = None,
    as_json: options.AsJson = False,
) -> None:
    """Say which of two columns causes the other."""
    from latentry.engine.text import p_value, page

    with progress("reading the table"):
        found = latentry.pair(file, x, y, missing=items(missing), alpha=alpha)
    if as_json:
        print_json(asdict(found))
        return
    lines = [
        " → ".join(found.direction) if found.direction else f"undecided: {found.reason}",
        f"Log-likelihood ratio {found.ratio:.4f} a row, standard error {found.standard_error:.4f},"
        f" {p_value(found.p_value)}; above zero favours {x} → {y}.",
        f"Correlation {found.correlation:.3f} in {found.rows:,} rows."
        " This assumes a linear effect and no common cause.",
    ]
    print(page(lines, []))


@app.command()
def simulate(
    model: Annotated[
        str,
        Argument(metavar="[MODEL]", help="A named model, or random-N for one of N latents."),
    ] = "hierarchy",
    rows: Annotated[int, Option(metavar="N", help="How many rows to draw.")] = 2000,
    protocol: Annotated[str, Option(metavar="NAME", help="paper, survey or likert.")] = "paper",
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same table.")] = 0,
    output: options.Output = None,
    truth: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the true graph here, as JSON.")
    ] = None,
) -> None:
    """Draw a table from a known model, as CSV."""
    with progress("drawing"):
        table, drawn = latentry.simulate(model, rows, protocol, seed)
    emit_table(table, output)
    if truth:
        edges = [{"source": source, "target": target} for source, target in drawn.edges]
        emit(json.dumps({"latents": list(drawn.latents), "edges": edges}, indent=2) + "\n", truth)
