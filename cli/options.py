"""The options that commands share."""

import csv
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

lazy from latentry.engine.data.options import Reading

DEFAULT_DB = "latentry.db"

Db = Annotated[
    str,
    Option(
        "--db",
        envvar="LATENTRY_DB",
        metavar="STORE",
        help="A folder for the embedded store, or a bolt:// or neo4j:// address.",
    ),
]
RunId = Annotated[
    str | None,
    Option("--run", metavar="ID", help="A run's id, or its start. By default, the latest run."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")
]
File = Annotated[
    str,
    Argument(metavar="FILE", help="A table: text, a spreadsheet, Parquet, R, SPSS, Stata or SAS."),
]
Columns = Annotated[
    list[str] | None, Option(metavar="A,B", help="Use only these columns; patterns like x* work.")
]
Exclude = Annotated[list[str] | None, Option(metavar="A,B", help="Leave these columns out.")]
Missing = Annotated[
    list[str] | None, Option(metavar="CODE", help="Codes for a missing value, such as -99.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet or R object to read.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding of a text file.")]
Answers = Annotated[
    list[str] | None, Option(metavar="A,B", help="The answers of a scale, lowest first.")
]
Without = Annotated[list[str] | None, Option(metavar="RULE", help="Run without these rules.")]
Alpha = Annotated[float | None, Option(help="The level of the tests. The default suits most data.")]
RuleTimeout = Annotated[
    float | None, Option(metavar="SECONDS", help="The time allowed to one rule's query.")
]
RuleFolder = Annotated[
    Path | None, Option("--rules", metavar="DIR", help="Rule files to add, or to replace ours.")
]


def items(values: list[str] | None) -> list[str] | None:
    """The items of a list option. It may be repeated, and each value is a row of CSV."""
    if not values:
        return None
    return [item for row in csv.reader(values, skipinitialspace=True) for item in row]


def reading(
    missing: list[str] | None, sheet: str | None, encoding: str | None, answers: list[str] | None
) -> Reading:
    return {
        "missing": items(missing),
        "sheet": sheet,
        "encoding": encoding,
        "answers": items(answers),
    }
