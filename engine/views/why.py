"""Answer why a variable or an edge is there, or why it is not."""

from collections.abc import Iterable
from itertools import takewhile

from latentry.engine.views.answers import Answers
from latentry.engine.views.audit import LINKS, Audit, Claim, is_stated
from latentry.engine.views.proof import Explanation
from latentry.engine.views.structure import Structure, Tie, ends, is_arrow
from latentry.errors import InputError
from latentry.store.record import Fact, Firing, Objection, Record
from latentry.text import closest, listed

Answer = tuple[list[str], list[Claim]]

_EVERY_TEST = 1000
_MOST_SETBACKS = 6


class Explainer:
    def __init__(self, record: Record) -> None:
        self.structure = Structure(record)
        self.audit = Audit(record, self.structure)
        self._say = Answers(self.structure, self.audit)
        self._ids = {name: variable for variable, name in self.audit.names.items()}
        self._unplaced = {column.name: column.reason for column in record.unplaced}

    def why(self, a: str, b: str | None = None) -> Explanation:
        sentences, claims = self.answer(a, b)
        roots = tuple(claim.id for claim in claims)
        return Explanation(tuple(sentences), roots, self.audit.steps(claims))

    def answer(self, a: str, b: str | None = None) -> Answer:
        """The answer in sentences, and the claims that bear on it, most telling first."""
        structure = self.structure
        for name in (a, b):
            if name is not None and name not in self._unplaced and name not in self._ids:
                known = [*dict.fromkeys([*structure.latents, *structure.place, *self._unplaced])]
                close = closest(str(name), known)
                hint = f"did you mean {close[0]!r}?" if close else f"it has {listed(known)}"
                raise InputError(f"this run has no variable called {name!r}; {hint}")
        among = (structure.around.get(a, {}), structure.covarying.get(a, {}))
        if b is None or a == b:
            answers = [self._variable(a)]
        else:
            answers = [self.tie(near[b], asked_from=a) for near in among if b in near]
            answers = answers or [self._no_edge(a, b)]
        asked = {a, b or a}
        objections = [
            self.objection(o) for o in structure.record.objections if asked <= {*o.variables}
        ]
        sentences = [sentence for some, _ in answers for sentence in some]
        sentences += (f"An objection: {text}" for some, _ in objections for text in some)
        claims = (claim for _, some in objections + answers for claim in some)
        return sentences, list(dict.fromkeys(claims))

    def _variable(self, name: str) -> Answer:
        audit, structure = self.audit, self.structure
        if name not in self._ids:
            return [f"{name} was set aside before any rule ran: {self._unplaced[name]}."], []
        facts = audit.about(self._ids[name])
        born = [fact for fact in facts if fact.kind == "latent"]
        links = [fact for fact in facts if fact.kind in LINKS]
        origin = [audit.support(fact.key) for fact in born]
        if name not in structure.variables:
            return [f"{name} is {audit.what_was(self._ids[name])}."], self._withdrawals(
                born
            ) + origin
        if name not in structure.placed:
            reason = self._unplaced.get(name, "no rule gave it an edge")
            claims = self._withdrawals(links) + self._refusals(links) + self._refusals(facts)
            return [f"{name} is unplaced: {reason}."], claims + self._stated(facts)
        named = [audit.support(fact.key) for fact in facts if fact.kind == "named" and fact.live]
        firings = {claim.firing for claim in origin}
        supports = (audit.support(tie.fact) for tie in structure.ties(name))
        later = [claim for claim in supports if claim.firing not in firings]
        near = {self._ids[v] for v in (name, *structure.around[name], *structure.covarying[name])}
        lost = [self._withdrawals([fact]) for fact in links if not near.issuperset(fact.args)]
        claims = origin + named + later + [claim for claims in lost for claim in claims]
        return self._say.variable(name), claims

    def tie(self, tie: Tie, asked_from: str | None = None) -> Answer:
        facts = self.audit.about(*(self._ids[name] for name in ends(tie)))
        links = [fact for fact in facts if fact.kind in LINKS]
        support = self.audit.support(tie.fact)
        rivals = self._refusals(fact for fact in links if fact.key != tie.fact)
        rivals.sort(key=self._tests_met, reverse=True)
        survived = self._survived(tie, links)
        sentences = self._say.tie(tie, support)
        if is_arrow(tie) and asked_from == tie.target and not self.structure.is_loading(tie):
            sentences.insert(1, f"The arrow points to {tie.target}, not from it.")
        elif is_arrow(tie) and asked_from != tie.target:
            rivals = []
        # One refusal for each direction says why; the others repeat it.
        claims = [support, *self._stated(facts), *rivals[:1], *survived[:1], *rivals, *survived]
        return sentences, list(dict.fromkeys(claims))

    def objection(self, objection: Objection) -> Answer:
        return [objection.text], [self.audit.support(objection.fact)]

    def _tests_met(self, claim: Claim) -> int:
        """The refusal that got furthest names the real obstacle."""
        firing = self.audit.firings[claim.firing or 0]
        return len(firing.holds + firing.fails) if firing.blocked == "test" else _EVERY_TEST

    def _survived(self, edge: Tie, links: list[Fact]) -> list[Claim]:
        """Blocked tries at removing this edge alone. One at separating its ends comes first."""
        audit, directing = self.audit, {fact.key for fact in links}
        tries = [
            firing
            for firing in audit.withdrawing[edge.fact]
            if firing.blocked
            and len(firing.withdraws) == 1
            and directing.isdisjoint(firing.concludes)
        ]
        separating = (
            f for f in tries if [audit.facts[k].kind for k in f.concludes] == ["separated"]
        )
        return _latest(separating)[:1] + _latest(tries)

    def _no_edge(self, a: str, b: str) -> Answer:
        audit, structure = self.audit, self.structure
        facts = audit.about(self._ids[a], self._ids[b]) if {a, b} <= self._ids.keys() else []
        links = [fact for fact in facts if fact.kind in LINKS]
        claims = self._withdrawals(links)
        pair = {self._ids.get(a), self._ids.get(b)}
        separated = [f for f in facts if f.kind == "separated" and f.live and {*f.args[:2]} == pair]
        refusals = self._refusals(links) + self._refusals(facts)[:2]
        undecided = list(filter(audit.is_undecided, refusals))  # they say least, so they go last
        why = ""
        if separated:
            why = f", as the data are consistent with the claim that {separated[0].text}"
        elif claims:
            why = ": one was drawn, and later withdrawn"
        elif set(self._refusals(links)).difference(undecided):
            why = ": a rule proposed one, and the search declined it"
        sentences = [f"{a} and {b} have no edge{why}."]
        withdrew = {claim.firing for claim in claims}
        claims += [c for f in separated if (c := audit.support(f.key)).firing not in withdrew]
        claims += self._refusals(links) + self._stated(facts) + refusals
        claims = [claim for claim in claims if claim not in undecided]
        if absent := [name for name in (a, b) if name not in structure.placed]:
            for theirs, beneath in map(self._variable, absent):
                sentences, claims = sentences + theirs, claims + beneath
            return sentences, claims + undecided
        path = structure.path(a, b)
        sentences.append(self._say.path(a, path))
        path = path or [tie for name in (a, b) for tie in structure.ties(name)[:1]]
        ends_first = path[:1] + path[-1:] + path[1:-1]
        return sentences, claims + [audit.support(tie.fact) for tie in ends_first] + undecided

    def _withdrawals(self, facts: Iterable[Fact]) -> list[Claim]:
        """The last firing that withdrew any of these."""
        applied = [f.id for x in facts for f in self.audit.withdrawing[x.key] if not f.blocked]
        return [Claim(max(applied))] if applied else []

    def _refusals(self, facts: Iterable[Fact]) -> list[Claim]:
        """Blocked proposals to conclude any of these, since it was last concluded.

        A working fact that only lost a conflict was overtaken, and not refused.
        """
        refusals: list[Firing] = []
        for fact in facts:
            blocked = takewhile(lambda f: f.blocked, reversed(self.audit.concluding[fact.key]))
            refusals += (f for f in blocked if f.blocked != "conflict" or fact.kind in LINKS)
        return _latest(refusals)

    def _stated(self, facts: Iterable[Fact]) -> list[Claim]:
        return [self.audit.support(fact.key) for fact in facts if fact.live and is_stated(fact)]


def _latest(blocked: Iterable[Firing]) -> list[Claim]:
    """The last try at each effect, latest first, and before them any that knowledge barred."""
    ordered = sorted(blocked, key=lambda firing: (firing.barred_by is not None, firing.id))
    last = {(firing.concludes, firing.withdraws): firing for firing in ordered}
    kept = [Claim(f.id) for f in reversed(ordered) if last[f.concludes, f.withdraws] is f]
    return kept[:_MOST_SETBACKS]
