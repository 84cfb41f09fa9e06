"""Which columns measure a latent, and which only predict."""

from collections.abc import Sequence
from typing import NamedTuple

from latentry.engine.model.model import Model


class Scale(NamedTuple):
    columns: list[str]
    latents: list[str]  # the columns' parents, and the latent itself
    shared: bool  # whether other latents explain the columns beside it, or in its place


def predictors(model: Model) -> set[str]:
    """Columns that only cause. Even a dichotomy among them is a number, and no cut variable."""
    arrows = [row[1:] for row in model.parameters if row[0] == "arrow"]
    affected = {b for _, b in arrows}
    affected.update(end for row in model.parameters if row[0] == "edge" for end in row[1:])
    causes = {v for v, role in model.roles.items() if role == "cause"}
    return causes | ({a for a, _ in arrows} - affected - set(model.latents))


def items_of(model: Model, latent: str) -> list[str]:
    near = model.neighbours[latent] - model.parents[latent]
    return sorted(v for v in near if model.roles[v] == "item")


def items_below(model: Model, latent: str, above: frozenset[str] = frozenset()) -> list[str]:
    """Its own items or, if it has none, those of the latents that measure it."""
    near = model.neighbours[latent] - model.parents[latent] - above
    lower = (items_below(model, v, above | {latent}) for v in near if model.roles[v] == "latent")
    return items_of(model, latent) or sorted({item for items in lower for item in items})


def scale_of(model: Model, latent: str, columns: Sequence[str] | None = None) -> Scale | None:
    """The sum that a latent's omega concerns. It takes two columns."""
    columns = [v for v in columns or items_below(model, latent) if v in model.roles]
    parents = [{p for p in model.neighbours[v] if model.roles[p] == "latent"} for v in columns]
    shared = any(latent not in own for own in parents)
    shared |= 2 * sum(len(own) > 1 for own in parents) > len(parents)
    return Scale(columns, sorted({latent}.union(*parents)), shared) if len(columns) > 1 else None
