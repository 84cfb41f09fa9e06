"""Commands that work on the store as a whole."""

import csv
import json
import sys
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option, Typer

import latentry
from latentry.cli import options
from latentry.cli.options import DEFAULT_DB
from latentry.cli.output import print_json, progress
from latentry.errors import InputError
lazy from latentry.engine.views.exports.files import spreadsheet_text
lazy from latentry.text import Table, counted, printable

app = Typer()


@app.command()
def runs(db: options.Db = DEFAULT_DB, as_json: options.AsJson = False) -> None:
    """List the stored runs, oldest first."""
    found = latentry.runs(db)
    if as_json:
        print_json([asdict(run) for run in found])
        return
    rows = [
        [r.id, r.method, "finished" if r.finished else "unfinished", f"{r.rows:,}", r.source]
        for r in found
    ]
    print(Table("", ("Run", "Method", "State", "Rows", "Source"), rows))


@app.command()
def query(
    cypher: Annotated[
        str, Argument(metavar="CYPHER", help="A read-only query, or - for standard input.")
    ],
    param: Annotated[
        list[str] | None,
        Option("--param", "-p", metavar="NAME=VALUE", help="Bind $NAME to JSON, or else to text."),
    ] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="The time limit.")] = 60,
    run: options.RunId = None,
    db: options.Db = DEFAULT_DB,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Run Cypher on the store, with $run bound to a run."""
    if as_csv and as_json:
        raise InputError("choose one of --csv and --json")
    text = sys.stdin.read() if cypher == "-" else cypher
    with progress("querying"):
        rows = latentry.query(db, text, dict(map(_binding, param or ())), run=run, timeout=timeout)
    header = tuple(rows[0]) if rows else ()
    if as_json:
        print_json(rows)
    elif as_csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows(
            [spreadsheet_text(v) if isinstance(v, str) else _cell(v) for v in values]
            for values in (header, *(row.values() for row in rows))
            if values
        )
    else:
        if rows:
            print(Table("", header, [[_cell(v, ".6g") for v in row.values()] for row in rows]))
        print(f"({counted(len(rows), 'row')})")


def _binding(given: str) -> tuple[str, Any]:
    name, equals, value = given.partition("=")
    if not name or not equals:
        raise InputError(f"--param takes NAME=VALUE, not {given!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _cell(value: Any, precision: str = "") -> str:
    if isinstance(value, float):
        return format(value, precision)
    if value is None or isinstance(value, str):
        return value or ""
    return printable(json.dumps(value, ensure_ascii=False))


@app.command()
def copy(
    to: Annotated[str, Argument(metavar="STORE", help="The folder or address to copy into.")],
    run: options.RunId = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Copy a run, with its audit, into another store."""
    with progress("copying"):
        copied = latentry.open_run(db, run).save(to)
    print(f"Copied {copied.run.id}")


@app.command()
def delete(
    run: Annotated[str, Argument(metavar="RUN", help="A run's id, or its start.")],
    db: options.Db = DEFAULT_DB,
) -> None:
    """Delete a run for good."""
    with progress("deleting"):
        deleted = latentry.delete_run(db, run)
    print(f"Deleted {deleted.id}")
