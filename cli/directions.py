"""Commands that direct effects among measured columns."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Typer

import latentry
from latentry.cli import options
from latentry.cli.options import DEFAULT_DB, items
from latentry.cli.output import print_json, print_view, progress
lazy from latentry.text import p_value, page

app = Typer()


@app.command()
def lingam(
    file: options.File,
    columns: options.Columns = None,
    exclude: options.Exclude = None,
    missing: options.Missing = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    answers: options.Answers = None,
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
            without=items(without) or (),
            alpha=alpha,
            rules=rules,
            db=db,
            timeout=timeout,
            progress=report,
            **options.reading(missing, sheet, encoding, answers),
        )
    print_view(result, as_json)


@app.command()
def pair(
    file: options.File,
    x: Annotated[str, Argument(metavar="X", help="A column.")],
    y: Annotated[str, Argument(metavar="Y", help="Another column.")],
    missing: options.Missing = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    answers: options.Answers = None,
    alpha: options.Alpha = None,
    as_json: options.AsJson = False,
) -> None:
    """Say which of two columns causes the other."""
    with progress("reading the table"):
        found = latentry.pair(
            file, x, y, alpha=alpha, **options.reading(missing, sheet, encoding, answers)
        )
    if as_json:
        print_json(asdict(found))
        return
    lines = [
        " → ".join(found.direction) if found.direction else f"undecided: {found.reason}",
        f"Log-likelihood ratio {found.ratio:.4f} a row, standard error {found.standard_error:.4f},"
        f" {p_value(found.p_value)}; above zero favours {x} → {y}.",
        f"Correlation {found.correlation:.3f} in {found.rows:,} rows.",
    ]
    print(page(lines, []))
