"""The facts of a run, and their pending changes to the working graph in the store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from latentry.engine.proposals import FRESH, Term, term
from latentry.engine.rulebook import Kind
from latentry.store.record import Fact, Link, Step, Variable

LATENT, EDGE, ARROW = "latent", "edge", "arrow"  # the kinds that the store shows as a graph
STRUCTURE = frozenset((LATENT, EDGE, ARROW))


class Ledger:
    def __init__(self, kinds: Mapping[str, Kind], measured: Iterable[Variable]) -> None:
        self.kinds = kinds
        self.facts: dict[str, Fact] = {}
        self.live: dict[str, dict[str, Fact]] = defaultdict(dict)
        self.variables = {variable.id: variable for variable in measured}
        self.labels: dict[str, str] = {}  # the user's names for latents, by the ids in facts
        self.links: dict[str, Link] = {}
        self.latents: list[str] = []  # every one that was ever introduced
        self.progress = 0  # counts the changes to all but scratch facts
        self._successors: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._stored: dict[str, Fact | None] = {}  # None once retired
        self._touched: dict[str, None] = {}
        self._stored_variables: set[str] = set()
        self._stored_links: set[Link] = set()

    def holds(self, key: str) -> bool:
        return key in self.facts and self.facts[key].live

    def reaches(self, kind: str, start: str, goal: str) -> bool:
        """Whether live facts of an acyclic kind lead from one variable to another."""
        seen, frontier = {start}, [start]
        while frontier:
            onward = self._successors[kind, frontier.pop()] - seen
            seen |= onward
            frontier += onward
        return goal in seen

    def mention(self, proposed: Term) -> str:
        """Keep a fact for the audit without making it live."""
        self.facts.setdefault(proposed.key, Fact(proposed.key, *proposed, live=False))
        return proposed.key

    def with_fresh_latents(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        ids = {}
        for placeholder in sorted({a for t in terms for a in t.args if a.startswith(FRESH)}):
            ids[placeholder] = f"h{len(self.latents) + 1:04}"
            self.latents.append(ids[placeholder])
        return tuple(term(self.kinds, t.kind, *(ids.get(a, a) for a in t.args)) for t in terms)

    def add(self, fact: Fact, rule: str = "") -> None:
        if self.holds(fact.key):
            return
        self._set(fact)
        self.live[fact.kind][fact.key] = fact
        if fact.kind == LATENT:
            self.variables[fact.args[0]] = Variable(fact.args[0], fact.args[0], latent=True)
        elif fact.kind in (EDGE, ARROW):
            source, target = fact.args
            self.links[fact.key] = Link(source, target, fact.kind == ARROW, rule, fact.key)

    def retire(self, key: str) -> None:
        if not self.holds(key):
            return
        fact = self.facts[key]
        self._set(replace(fact, live=False))
        del self.live[fact.kind][key]
        self.links.pop(key, None)
        if fact.kind == LATENT:
            del self.variables[fact.args[0]]

    def _set(self, fact: Fact) -> None:
        self.facts[fact.key] = fact
        self._touched[fact.key] = None
        if self.kinds[fact.kind].acyclic:
            successors = self._successors[fact.kind, fact.args[0]]
            (successors.add if fact.live else successors.discard)(fact.args[1])
        self.progress += not self.kinds[fact.kind].scratch

    def pending(self) -> Step | None:
        """What changed since the last call."""
        if not self._touched and self._stored_variables:
            return None
        step = Step()
        for key in self._touched:
            fact, stored = self.facts[key], self._stored.get(key)
            if fact.live and stored is None:
                (step.revived if key in self._stored else step.facts).append(fact)
                if self.kinds[fact.kind].linked:
                    step.members += [(key, member) for member in fact.args]
                self._stored[key] = fact
            elif fact.live and fact != stored:
                step.revived.append(fact)
                self._stored[key] = fact
            elif not fact.live and stored is not None:
                step.retired.append(key)
                self._stored[key] = None
        self._touched.clear()
        step.variables = [v for v in self.variables.values() if v.id not in self._stored_variables]
        step.dropped_variables = sorted(self._stored_variables - set(self.variables))
        links = set(self.links.values())
        step.links = sorted(links - self._stored_links, key=lambda link: link.fact)
        step.dropped_links = sorted(self._stored_links - links, key=lambda link: link.fact)
        self._stored_variables, self._stored_links = set(self.variables), links
        return step
