"""Commands that show a stored run."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import latentry
from latentry.cli import options
from latentry.cli.options import DEFAULT_DB
from latentry.cli.output import emit, emit_table, print_json, print_view, progress
lazy from latentry.engine.views.catalogue import markdown
lazy from latentry.engine.views.exports.files import inputs_of
lazy from latentry.text import Table, printable

app = Typer()


@app.command()
def show(
    run: options.RunId = None, db: options.Db = DEFAULT_DB, as_json: options.AsJson = False
) -> None:
    """Print a run's structure, estimates and fit."""
    print_view(latentry.open_run(db, run, audit=False), as_json)


@app.command()
def why(
    a: Annotated[str, Argument(metavar="A", help="A column or a latent.")],
    b: Annotated[str | None, Argument(metavar="[B]", help="Another, to ask about a pair.")] = None,
    full: Annotated[bool, Option("--full", help="Show every step, however many.")] = False,
    run: options.RunId = None,
    db: options.Db = DEFAULT_DB,
    as_json: options.AsJson = False,
) -> None:
    """Explain a variable, an edge, or the lack of one."""
    explanation = latentry.open_run(db, run).why(a, b)
    if as_json:
        print_json(explanation.to_dict())
    else:
        print(explanation.text(full, shutil.get_terminal_size((100, 0)).columns))


@app.command()
def report(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default, latentry-RUN.html.")
    ] = None,
    run: options.RunId = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Write a run as one HTML page that works offline."""
    with progress("drawing the report"):
        result = latentry.open_run(db, run)
        written = result.report(output or f"latentry-{result.run.id}.html")
    print(written)


@app.command()
def export(
    format: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="FORMAT",
            help="svg, png, pdf, csv, xlsx, methods, lavaan, json, dot, graphml, tetrad or cypher."
            " By default, the extension of the output file.",
        ),
    ] = None,
    table: Annotated[
        str | None,
        Option(metavar="NAME", help="Of csv or xlsx: only this table, such as loadings."),
    ] = None,
    output: options.Output = None,
    run: options.RunId = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Write a run as a picture, as tables, or for another program."""
    with progress("exporting"):
        content = latentry.open_run(db, run, audit=format == "methods").export(
            format, output, table=table
        )
    if output is None:
        emit(content, None)


@app.command()
def scores(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="The table to score; by default, the run's.")
    ] = None,
    missing: options.Missing = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    output: options.Output = None,
    run: options.RunId = None,
    db: options.Db = DEFAULT_DB,
    as_json: options.AsJson = False,
) -> None:
    """Print each row's factor scores, as CSV."""
    with progress("scoring"):
        result = latentry.open_run(db, run, audit=False)
        table = result.scores(file, **options.reading(missing, sheet, encoding, None))
    inputs = [*inputs_of(result.run), *filter(None, [file])]
    if as_json:
        emit(table.to_json(orient="records", double_precision=15) + "\n", output, "json", inputs)
    else:
        emit_table(table, output, inputs)


@app.command()
def diff(
    first: Annotated[str, Argument(metavar="RUN", help="A run's id, or its start.")],
    second: Annotated[
        str | None, Argument(metavar="[RUN]", help="Another. By default, the latest run.")
    ] = None,
    db: options.Db = DEFAULT_DB,
    as_json: options.AsJson = False,
) -> None:
    """Compare two runs, matching latents by what they measure."""
    one, other = (latentry.open_run(db, run, audit=False) for run in (first, second))
    print_view(one.diff(other), as_json)


@app.command()
def rules(
    rule: Annotated[
        str | None, Argument(metavar="[ID]", help="Print this rule's whole file.")
    ] = None,
    folder: options.RuleFolder = None,
    as_markdown: Annotated[bool, Option("--markdown", help="Print the catalogue.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """List the rules, or print one."""
    found = latentry.list_rules(folder, rule)
    if as_json:
        print_json([asdict(each) for each in found])
    elif as_markdown:
        print(markdown(found))
    elif rule:
        print(*map(printable, found[0].text.expandtabs().splitlines()), sep="\n")
    else:
        print(Table("", ("Rule", "Stage", "Cites"), [[r.id, r.stage, r.cites] for r in found]))
