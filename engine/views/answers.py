"""The sentences that open an explanation. The first of each list can stand alone."""

from latentry.engine.views.audit import Audit, Claim, recurrence
from latentry.engine.views.outline import Outline
from latentry.engine.views.structure import Structure, Tie, edge_text, ends, is_arrow, mark
from latentry.engine.views.words import words
from latentry.store.record import Covariance, Edge
from latentry.text import counted, listed, p_value, percent

_LONGEST_PATH = 8
_MOST_AT_ONCE = 4  # conclusions of one step, for its test to be about each of them
_KINDS = {
    "shared factor": "a factor that shares its items with others, as a method factor does",
    "general factor": "a general factor, which shares its items with others",
    "item": "an item",
}


def _whole(names: list[str]) -> str:
    return listed(names, len(names))


class Answers:
    def __init__(self, structure: Structure, audit: Audit) -> None:
        self._structure, self._audit, self._outline = structure, audit, Outline(structure)

    def variable(self, name: str) -> list[str]:
        structure, outline = self._structure, self._outline
        variable, kind = structure.variables[name], outline.kind(name)
        lead = f"{name} is {_KINDS.get(kind, f'a {kind}')}"
        group = next((group for group in outline.groups if group.name == name), None)
        if kind == "broad factor" and group:
            lead += f" behind {counted(len(group.columns), 'column')}: {_whole(group.columns)}"
        elif items := structure.indicators(name):
            lead += f" of {outline.home.get(name)}" * (kind == "facet")
            lead += f", measured by {_whole(items)}"
        elif latents := structure.measures(name):
            lead += f" that is taken to measure {_whole(latents)}"
        sentences = [f"{lead}."]
        if kind == "broad factor" and group and group.facets:
            sentences.append(f"It takes in {_whole(group.facets)}.")
        others: dict[str, list[str]] = {}
        for tie in structure.ties(name):
            if not structure.is_loading(tie):
                other = tie.target if tie.source == name else tie.source
                others.setdefault(_relation(tie, name), []).append(other)
        sentences += (f"It {verb.format(_whole(names))}." for verb, names in others.items())
        if variable.omega is not None:
            sentences.append(f"The sum of its columns has an omega of {variable.omega:.2f}.")
        if variable.stability is not None:
            sentences.append(f"Its cluster recurs in {percent(variable.stability)} of resamples.")
        return sentences

    def tie(self, tie: Tie, support: Claim) -> list[str]:
        a, b = ends(tie)
        because = self._because(support)
        if isinstance(tie, Covariance) and self._are_sources(tie):
            sentences = [f"{a} and {b} are free to correlate{because}."]
        elif isinstance(tie, Covariance):
            sentences = [
                f"{a} and {b} share something that the graph does not show{because}.",
                "It may be their wording, or a hidden cause of both.",
            ]
        elif not tie.directed:
            sentences = [
                f"{a} and {b} are directly related, but which causes which is not known.",
                f"The edge has no direction: {tie.reason or 'no rule directed it'}.",
            ]
        elif self._structure.is_loading(tie):
            sentences = [f"{b} measures {a}{because or self._siblings(tie)}."]
            if tie.basis in ("assumed", None):
                sentences.append("The arrow's direction is assumed, as for any item, not tested.")
        else:
            sentences = _arrow(tie, because)
        sentences += self._numbers(tie)
        if recurs := recurrence(tie):
            sentences.append(f"It {recurs}.")
        return sentences

    def _are_sources(self, tie: Tie) -> bool:
        around = self._structure.around
        return all(e.directed and e.source == v for v in ends(tie) for e in around[v].values())

    def _because(self, support: Claim) -> str:
        """The evidence for a step, where that is its own."""
        step = self._audit.step(support)
        beneath = (self._audit.step(claim) for claim in self._audit.premises(support))
        if step.status == "assumed" or (
            not step.tests and any(premise.status == "assumed" for premise in beneath)
        ):
            return ", as you stated"
        if (
            not step.tests
            or len(self._audit.firings[support.firing or 0].concludes) > _MOST_AT_ONCE
        ):
            return ""
        test = step.tests[0]
        figure = "" if test.p_value is None else f" ({p_value(test.p_value)})"
        return f", because {test.finding}{figure}"

    def _siblings(self, edge: Edge) -> str:
        others = [v for v in self._structure.indicators(edge.source) if v != edge.target]
        if not others:
            return ""
        return (
            f", because it varies with {listed(others, 5)} as if one hidden cause lay behind them"
        )

    def _numbers(self, tie: Tie) -> list[str]:
        value, error, is_correlation = self._structure.strength(tie)
        if value is None:
            return []
        number = f"{value:z.3f}" + (f" (standard error {error:.3f})" if error else "")
        if is_correlation:
            text = f"The model gives them a correlation of {number}"
            if mark(tie) != "—":
                text += f"; the weight of {edge_text(tie)} itself depends on directions not known"
        else:
            what = "standardised estimate"
            if mark(tie) == "↔":
                what = "correlation" if self._are_sources(tie) else "residual correlation"
            text = f"{edge_text(tie)} has a {what} of {number}"
            if isinstance(tie, Edge) and tie.rotates:
                text += ", which is fixed only up to a rotation of the latents that share its items"
        return [f"{text}."]

    def path(self, start: str, path: list[Tie]) -> str:
        if not path:
            return "No path connects them, so the model takes them to be independent."
        text, here = start, start
        for tie in path[:_LONGEST_PATH]:
            forward = tie.source == here
            here = tie.target if forward else tie.source
            text += f" {'←' if is_arrow(tie) and not forward else mark(tie)} {here}"
        text += f" … ({len(path)} edges in all)" * (len(path) > _LONGEST_PATH)
        return f"They are connected only through others, as in {text}."


def _arrow(edge: Edge, because: str) -> list[str]:
    a, b, why = edge.source, edge.target, words()["bases"].get(edge.basis)
    if edge.basis not in ("assumed", "knowledge"):
        return [f"{a} causes {b}, on this evidence: {why}." if why else f"{a} causes {b}{because}."]
    if because.startswith(", because"):
        return [f"{a} is taken to affect {b}{because}.", f"{why.capitalize()}."]
    return [f"{a} is taken to cause {b}: {why}."]


def _relation(tie: Tie, name: str) -> str:
    if isinstance(tie, Covariance):
        return "covaries with {}, for reasons that the graph does not show"
    if not tie.directed:
        return "is directly related to {}, with no known direction"
    if tie.basis in ("assumed", "knowledge"):
        return "is taken to cause {}" if tie.source == name else "is taken to be caused by {}"
    return "causes {}" if tie.source == name else "is caused by {}"
