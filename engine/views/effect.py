"""The answer of `effect`, as text and as JSON."""

from dataclasses import asdict, dataclass
from math import floor, log10
from typing import Any

from latentry.text import Table, decimal, listed, page

PARTS = ("total", "direct", "indirect")
Z95 = 1.959964  # standard errors on each side of a 95% interval


@dataclass(frozen=True)
class Size:
    """Where it hangs on undirected edges it has no estimate, and its interval covers each case."""

    estimate: float | None
    low: float | None  # of the 95% interval
    high: float | None
    standard_error: float | None
    smallest: float  # over the admissible orientations
    largest: float


@dataclass(frozen=True)
class Route:
    variables: tuple[str, ...]
    text: str
    estimate: float | None  # None if it hangs on undirected edges


@dataclass(frozen=True)
class InUnits:
    unit: str
    total: Size
    direct: Size
    indirect: Size


@dataclass(frozen=True, repr=False)
class Effect:
    cause: str
    outcome: str
    total: Size  # standardised
    direct: Size
    indirect: Size
    identified: bool
    own_units: InUnits | None
    paths: tuple[Route, ...]
    unsettled: tuple[tuple[str, str], ...]  # the undirected edges that matter
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        heading = [f"The effect of {self.cause} on {self.outcome}, if the run's model is right."]
        if self.unsettled:
            edges = listed([f"{a} — {b}" for a, b in self.unsettled], 12)
            heading.append(f"It is not identified. To settle it, direct {edges}.")
        tables = [_sizes("Standardised", self)]
        if self.own_units:
            tables.append(_sizes(f"In {self.own_units.unit}", self.own_units))
        routes = [[route.text, decimal(route.estimate)] for route in self.paths]
        tables += [Table("Paths", (), routes), Table("Notes", (), [[n] for n in self.notes])]
        return page(heading, tables)


def _sizes(title: str, sizes: Effect | InUnits) -> Table:
    largest = max(abs(getattr(sizes, part).largest) for part in PARTS) or 1
    places, rows = max(3, 1 - floor(log10(largest))), []  # own units can be of any size
    for part in PARTS:
        size: Size = getattr(sizes, part)
        span = (size.smallest, size.largest) if size.estimate is None else (None, None)
        numbers = (size.estimate, size.standard_error, *span, size.low, size.high)
        rows.append(
            [part.capitalize(), *("" if n is None else f"{n:z.{places}f}" for n in numbers)]
        )
    header = ("", "Estimate", "Std.Err", "Smallest", "Largest", "95% from", "to")
    return Table(title, header, rows).without_empty_columns()
