"""Commands that run the rules many times, on local cores or on a Dask cluster."""

from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

import latentry
from latentry.cli import options
from latentry.cli.options import DEFAULT_DB, items
from latentry.cli.output import print_view, progress

app = Typer()

Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Workers = Annotated[
    int | None, Option(metavar="N", help="How many processes. By default, one for each core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
]


@app.command()
def stability(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="The run's table, if it has moved.")
    ] = None,
    resamples: Annotated[int, Option(metavar="N", help="How many resamples to draw.")] = 200,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    run: options.RunId = None,
    db: options.Db = DEFAULT_DB,
    as_json: options.AsJson = False,
) -> None:
    """Say how often a run's findings recur in resamples."""
    with progress("starting to resample") as report:
        found = latentry.open_run(db, run, audit=False).stability(
            file,
            resamples=resamples,
            seed=seed,
            workers=workers,
            scheduler=scheduler,
            progress=report,
        )
    print_view(found, as_json)


@app.command()
def benchmark(
    models: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Models that `simulate` knows. By default, the paper's three."),
    ] = None,
    rows: Annotated[
        list[str] | None, Option(metavar="N,N", help="Sample sizes. By default, 2000,5000,10000.")
    ] = None,
    draws: Annotated[int, Option(metavar="N", help="Tables for each model and size.")] = 50,
    protocol: Annotated[str, Option(metavar="NAME", help="paper, survey or likert.")] = "paper",
    without: options.Without = None,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Repeat the paper's experiment, and score the results."""
    try:
        sizes = [int(size) for size in items(rows) or ()]
    except ValueError:
        raise BadParameter("give whole numbers, as in 2000,5000", param_hint="'--rows'") from None
    with progress("starting to draw") as report:
        found = latentry.benchmark(
            items(models),
            sizes or None,
            draws=draws,
            protocol=protocol,
            without=items(without) or (),
            seed=seed,
            workers=workers,
            scheduler=scheduler,
            progress=report,
        )
    print_view(found, as_json)
