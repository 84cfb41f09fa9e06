"""What `discover`, `lingam` and `open_run` return."""

from __future__ import annotations

from pathlib import Path

from latentry.store.record import Edge, Fit, Record, Run, Unplaced, Variable


class Result:
    """A finished run. It holds no store open."""

    def __init__(self, record: Record, db: str | Path | None = None) -> None:
        self.record = record
        self.db = db
        self.run: Run = record.run
        self.variables: tuple[Variable, ...] = record.variables
        self.edges: tuple[Edge, ...] = record.edges
        self.unplaced: tuple[Unplaced, ...] = record.unplaced
        self.fit: Fit | None = record.fit
