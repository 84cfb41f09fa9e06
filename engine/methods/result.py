"""What `discover`, `check` and `open_run` return. Methods import their libraries when called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

lazy import networkx as nx
lazy import pandas as pd

from latentry.engine.views.diff import Difference, diff
from latentry.engine.views.exports.diagram import to_svg
from latentry.engine.views.exports.files import inputs_of, write_output
from latentry.engine.views.exports.formats import FORMATS, TABLE_FORMATS, format_of
from latentry.engine.views.exports.graphs import to_networkx
from latentry.engine.views.exports.report import to_html
from latentry.engine.views.proof import Explanation
from latentry.engine.views.replay import Frame, replay
from latentry.engine.views.structure import Structure
from latentry.engine.views.summary import summary_data, summary_text
from latentry.engine.views.why import Explainer
from latentry.errors import InputError
from latentry.fit import Fit
from latentry.store.base import DEFAULT_TIMEOUT, Row
from latentry.store.connect import open_store
from latentry.store.record import Covariance, Edge, Objection, Record, Run, Unplaced, Variable
from latentry.store.runs import save_record, write_stability
lazy from latentry.engine.data.options import Reading
lazy from latentry.engine.methods.confirm import confirm
lazy from latentry.engine.methods.effect import effect
lazy from latentry.engine.methods.scores import factor_scores
lazy from latentry.engine.methods.stability import bootstrap
lazy from latentry.engine.views.effect import Effect
lazy from latentry.engine.views.stability import Stability


class Result:
    """A finished run. It holds no store open. Print it for the summary."""

    def __init__(self, record: Record, db: str | Path | None = None) -> None:
        self.db = db
        self._hold(record)

    def _hold(self, record: Record) -> None:
        self.record = record
        self.run: Run = record.run
        self.variables: tuple[Variable, ...] = record.variables
        self.edges: tuple[Edge, ...] = record.edges
        self.unplaced: tuple[Unplaced, ...] = record.unplaced
        self.fit: Fit | None = record.fit
        self.covariances: tuple[Covariance, ...] = record.covariances
        self.factors: dict[str, list[str]] = record.factors
        self.objections: tuple[Objection, ...] = record.objections

    @property
    def correlations(self) -> dict[str, dict[str, float | None]]:
        """For each latent's name, its implied correlation with each other latent."""
        return Structure(self.record).correlations()

    def __repr__(self) -> str:
        return summary_text(self.record)

    def _repr_svg_(self) -> str | None:
        return to_svg(self.record) if self.edges else None

    def to_dict(self) -> dict[str, Any]:
        """What `latentry show --json` prints."""
        return summary_data(self.record)

    @property
    def _audited(self) -> Record:
        if self.edges and not self.record.firings:
            raise InputError("this needs the run's audit: open the run without audit=False")
        return self.record

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._audited)

    def why(self, a: str, b: str | None = None) -> Explanation:
        """Why a variable is where it is, or why two have the edge they have, or none."""
        return self._explainer.why(a, b)

    def replay(self) -> list[Frame]:
        """The graph after each stage that changed it."""
        return list(replay(self._audited))

    def diff(self, other: Result) -> Difference:
        """Compare with another run, matching latents by what they measure."""
        return diff(self.record, other.record)

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> list[Row]:
        """Run read-only Cypher, with `$run` bound to this run."""
        with open_store(self.db, create=self.db is None) as store:
            if self.db is None:
                save_record(store, self.record)
            return store.query(cypher, {"run": self.run.id, **(parameters or {})}, timeout=timeout)

    def save(self, db: str | Path) -> Result:
        """Copy the run, with its audit, into a store."""
        record = self._audited
        with open_store(db, create=True) as store:
            save_record(store, record)
        return Result(record, db)

    def export(
        self, format: str | None = None, path: str | Path | None = None, *, table: str | None = None
    ) -> str | bytes:
        """The run in a format of docs/exports.md, as text or bytes. Also writes `path`."""
        name = format_of(format, path)
        if table is None:
            content = FORMATS[name](self._audited if name == "methods" else self.record)
        elif name in TABLE_FORMATS:
            content = TABLE_FORMATS[name](self.record, table)
        else:
            raise InputError(f"a table is exported as csv or xlsx, not as {name}")
        if path is not None:
            write_output(path, content, name, inputs_of(self.run))
        return content

    def report(self, path: str | Path) -> Path:
        """Write one HTML file that works offline."""
        write_output(path, to_html(self._audited), "html", inputs_of(self.run))
        return Path(path)

    def effect(self, cause: str, outcome: str) -> Effect:
        """The total, direct and indirect effect, with 95% intervals. See docs/effects.md."""
        return effect(self.record, cause, outcome)

    def confirm(
        self,
        table: Any,
        *,
        rows: int | None = None,
        estimator: str | None = None,
        progress: Callable[[str], None] | None = None,
        **reading: Unpack[Reading],
    ) -> Result:
        """Fit this run's model to other rows, or to a matrix of `rows` rows, as a new run."""
        found = confirm(self.record, table, rows, estimator, self.db, progress, **reading)
        return Result(found, self.db)

    def scores(self, table: Any = None, **reading: Unpack[Reading]) -> pd.DataFrame:
        """Each row's score on each latent. By default, for the file and codes of the run."""
        return factor_scores(self.record, self._or_source(table), **reading)

    def stability(
        self,
        table: Any = None,
        *,
        resamples: int = 200,
        seed: int = 0,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> Stability:
        """Rerun the rules on resamples of the run's data, by default read from its file again.

        The shares are also set on this result's edges and latents, and in its store.
        """
        data = self._or_source(table)
        found = bootstrap(self.record, data, resamples, seed, workers, scheduler, progress)
        self._hold(found.marked(self.record))
        if self.db is not None:
            with open_store(self.db) as store:
                write_stability(store, self.record)
        return found

    def _or_source(self, table: Any) -> Any:
        if table is not None:
            return table
        if not self.run.source:
            raise InputError("this run's data did not come from a file: give the table")
        if not Path(self.run.source).expanduser().exists():
            raise InputError(f"this run read {self.run.source}, which is not there: give the table")
        return self.run.source

    def to_networkx(self) -> nx.DiGraph:
        """An undirected edge is an arc each way, both with `directed=False`."""
        return to_networkx(self.record)

    def edge_table(self) -> pd.DataFrame:
        """One row for each edge, with its estimate and standard error."""
        return _frame(Edge, self.edges).drop(columns="fact")

    def variable_table(self) -> pd.DataFrame:
        """One row for each variable, with its residual variance and reliability."""
        return _frame(Variable, self.variables).drop(columns="id")


def _frame(kind: type[Edge | Variable], items: Sequence[Edge | Variable]) -> pd.DataFrame:
    frame = pd.DataFrame(map(astuple, items), columns=[field.name for field in fields(kind)])
    return frame.astype({f.name: float for f in fields(kind) if f.type == "float | None"})
