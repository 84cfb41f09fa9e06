"""Numbers, lists and tables as text that is safe to print."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from rich.cells import cell_len

# What a terminal would obey, what reorders or breaks a line, and what XML cannot hold.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_NUMERIC = re.compile(r"[-<]?[\d.,]+(e[-+]\d+)?[%†]?|")
_WIDEST_ALIGNED = 60
WIDTH = 100


def printable(text: str) -> str:
    """One line, with control characters spelt out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def wrapped(text: str, width: int) -> list[str]:
    """An edge, such as `a → b`, stays on one line."""
    bound = re.sub(" ([→←↔—]) ", "\0\\1\0", printable(text))
    lines = textwrap.wrap(bound, width, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines] or [""]


def decimal(value: float | None) -> str:
    return "" if value is None else f"{value:z.3f}"


def p_value(value: float) -> str:
    return "p < 1e-300" if value < 1e-300 else f"p = {value:.3g}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 8) -> str:
    shown = [*items[: most - 1], f"{len(items) - most + 1} more"] if len(items) > most else items
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def closest(name: str, known: Iterable[str], most: int = 1) -> list[str]:
    """What a mistyped name may stand for, in any case."""
    folded = {each.casefold(): each for each in known}
    return [folded[each] for each in get_close_matches(name.casefold(), folded, most)]


@dataclass(frozen=True)
class Table:
    title: str
    header: tuple[str, ...]  # empty when the rows need none
    rows: Sequence[Sequence[str]]
    note: str = ""  # how to read it
    wraps: bool = False  # its last column runs on over several lines

    def without_empty_columns(self) -> Table:
        kept = [k for k in range(len(self.header)) if any(row[k] for row in self.rows)]
        header = tuple(self.header[k] for k in kept)
        return replace(self, header=header, rows=[[row[k] for k in kept] for row in self.rows])

    def numeric_columns(self) -> list[bool]:
        return [all(map(_NUMERIC.fullmatch, column)) for column in zip(*self.rows, strict=True)]

    def __str__(self) -> str:
        rows = [[*map(printable, row)] for row in (self.header, *self.rows) if row]
        widths = [min(max(map(cell_len, c)), _WIDEST_ALIGNED) for c in zip(*rows, strict=True)]
        numeric = self.numeric_columns() or [False] * len(widths)
        if self.wraps:
            room = max(WIDTH - sum(width + 2 for width in widths[:-1]) - 2, WIDTH // 3)
            rows = [
                [*([""] * len(first) if k else first), line]
                for *first, last in rows
                for k, line in enumerate(wrapped(last, room))
            ]
        lines = [
            "  ".join(map(_padded, row, widths, numeric, strict=True)).rstrip() for row in rows
        ]
        lines += wrapped(self.note, WIDTH - 2) if self.note else []
        return "\n  ".join([printable(self.title), *lines]) if self.title else "\n".join(lines)


def _padded(cell: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(cell))
    return padding + cell if right else cell + padding


def page(heading: Iterable[str], tables: Iterable[Table]) -> str:
    """Lines, then each of the tables that has rows."""
    return "\n\n".join(["\n".join(map(printable, heading)), *(str(t) for t in tables if t.rows)])
