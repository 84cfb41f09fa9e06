"""From stated rows to a whole model, with what lavaan's `sem()` and `cfa()` add unasked."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

from latentry.engine.model.lavaan_syntax import (
    COVARIES,
    MEASURES,
    NOTHING,
    REGRESSION,
    Row,
    refusal,
)
from latentry.engine.model.model import EDGES, Model, Parameter, Role, Statement

UNDIRECTED = "undirected"  # with a number, the label of a path whose direction is not claimed


def statement_of(row: Row) -> Statement:
    kind, a, b = row.key
    if kind == "arrow" and re.fullmatch(rf"{UNDIRECTED}\d+", row.label):
        return "edge", a, b
    return "variance" if a == b else kind, a, b


class Hypothesis:
    """The `ordinal` columns have no scale of their own, and so no free residual variance."""

    def __init__(self, stated: Sequence[Row], ordinal: Collection[str] = ()) -> None:
        self.stated, self._ordinal = stated, ordinal
        self.latents = self._ends(MEASURES, "left")
        self._indicators = self._ends(MEASURES, "right")
        self._outcomes = self._ends(REGRESSION, "left")
        self._regressors = self._ends(REGRESSION, "right")
        ends = (end for row in stated for end in (row.left, row.right) if end != NOTHING)
        self.columns = [name for name in dict.fromkeys(ends) if name not in self.latents]

    def _ends(self, operator: str, side: str) -> dict[str, None]:
        return dict.fromkeys(getattr(r, side) for r in self.stated if r.operator == operator)

    @cached_property
    def covariates(self) -> list[str]:
        """The columns that only predict, and of whose variances and covariances nothing is said."""
        known = self._indicators | self._outcomes
        known |= self._ends(COVARIES, "left") | self._ends(COVARIES, "right")
        return [name for name in self.columns if name in self._regressors and name not in known]

    def added_covariances(self) -> Iterator[Row]:
        roots = [v for v in self.latents if v not in self._indicators | self._outcomes]
        last = [v for v in self._outcomes if v not in self._indicators | self._regressors]
        stated = {row.key for row in self.stated}
        for group in (roots, last, self.covariates):
            rows = (Row(a, COVARIES, b) for a, b in combinations(group, 2))
            yield from (row for row in rows if row.key not in stated)

    @cached_property
    def rows(self) -> list[Row]:
        """Every parameter: the first loadings fixed at 1, and a lone indicator's error at 0."""
        rows = {row.key: row for row in self.stated}
        for latent in self.latents:
            first, *others = (r for r in self.stated if (r.left, r.operator) == (latent, MEASURES))
            if first.value is None and not first.freed:
                rows[first.key] = replace(first, value=1.0)
            if not others and first.right in self.columns and first.right not in self._ordinal:
                error = Row(first.right, COVARIES, first.right, 0.0)
                rows.setdefault(error.key, error)
        for row in (Row(v, COVARIES, v) for v in (*self.columns, *self.latents)):
            rows.setdefault(row.key, row)
        return [row for row in (*rows.values(), *self.added_covariances()) if row.right != NOTHING]

    def _parameter(self, row: Row) -> Parameter:
        if row.left == row.right and row.left in self._ordinal and row.value:
            if row.value != 1:
                reason = f"{row.left} is ordinal, so its residual variance follows from its causes"
                raise refusal(row.line, reason)
            return Parameter()
        if row.value is not None:
            return Parameter(row.value, fixed=True)
        # A value says which way a latent points, and in which order an edge is fitted.
        leads = row.freed and row.operator == MEASURES
        return Parameter(1.0 if leads else 0.0 if statement_of(row)[0] == "edge" else None)

    @cached_property
    def model(self) -> Model:
        parameters = {
            statement_of(row): self._parameter(row)
            for row in self.rows
            if row.value != 0 or row.left == row.right
        }
        for column in self._ordinal:
            # Without noise it needs one fixed path in lavaan, only to have some scale.
            if parameters.get(("variance", column, column)) == Parameter(0.0, fixed=True):
                fixed = [row for row, p in parameters.items() if p.fixed and row[0] in EDGES]
                for path in [row for row in fixed if row[2] == column][:1]:
                    if parameters["variance", path[1], path[1]].fixed:
                        parameters[path] = Parameter(parameters[path].value)
        self._refuse_loops([row for row in self.rows if row.key[0] == "arrow" and row.value != 0])
        roles: dict[str, Role] = {v: self._role(v, parameters) for v in self.columns}
        return Model(roles | dict.fromkeys(self.latents, "latent"), parameters)

    def _role(self, column: str, parameters: Collection[Statement]) -> Role:
        if any(row[0] == "edge" and column in row[1:] for row in parameters):
            return "unknown"
        if column in self._indicators:
            return "item"
        return "cause" if column in self._regressors and column not in self._outcomes else "unknown"

    @staticmethod
    def _refuse_loops(paths: list[Row]) -> None:
        order: TopologicalSorter[str] = TopologicalSorter()
        for row in paths:
            order.add(row.key[2], row.key[1])
        try:
            order.prepare()
        except CycleError as error:
            loop = error.args[1]
            line = max(row.line for row in paths if set(row.key[1:]) <= set(loop))
            raise refusal(line, f"the loop {' → '.join(loop)} is not supported") from None
