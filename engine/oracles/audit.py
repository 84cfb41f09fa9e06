"""The oracles of `check` and `confirm`: tests of one fitted model, by its own estimator."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product

from scipy.special import ndtr

from latentry.engine.model.graphs import reached
from latentry.engine.model.model import Statement
from latentry.engine.oracles.evidence import Evidence, bartlett, critical, rounded
from latentry.engine.oracles.questions import (
    Answer,
    Facts,
    Finding,
    Question,
    Verdict,
    arguments,
    untestable,
)
from latentry.engine.stats.estimates import Estimated, Estimates
from latentry.engine.stats.freeing import Freeing, likeliest_first, rows_of
from latentry.errors import RuleError

# The objections that free a parameter, and what they free.
FREEING = {
    "lacks-loading": "arrow",
    "lacks-path": "arrow",
    "lacks-covariance": "covariance",
    "wrong-path": "arrow",
    "wrong-covariance": "covariance",
    "wrong-variance": "variance",
}
SHORTLIST = 150  # of each sort of candidate
OFFERED = 4  # candidates in each pass


class AuditOracles:
    """The fit knows variables by name. `names` gives those of the columns' and labels' ids."""

    def __init__(self, evidence: Evidence, found: Estimates, names: Mapping[str, str]) -> None:
        self._evidence, self._found, self._names = evidence, found, dict(names)
        self._model, self._index = found.layout.model, found.layout.index
        self._conditioned: dict[frozenset[Statement], Freeing] = {}

    @cached_property
    def _candidates(self) -> list[list[Statement]]:
        """Absent paths to items, covariances of columns, links among the rest, and fixed values."""
        model, layout = self._model, self._found.layout
        items = [v for v in layout.nodes if model.roles[v] == "item"]
        others = [v for v in layout.nodes if model.roles[v] != "item"]
        children = {v: {b for a, b in model.dag if a == v} for v in others} | {
            v: model.neighbours[v] - model.parents[v] for v in items
        }
        above = {(v, node) for node in layout.nodes for v, _ in reached(children, node)}
        own = rows_of(layout)
        linked = {frozenset(row[1:]) for row in own}

        def absent(kind: str, pairs: Iterable[tuple[str, str]]) -> list[Statement]:
            open_pairs = (pair for pair in pairs if frozenset(pair) not in linked)
            return [(kind, *pair) for pair in open_pairs if kind != "arrow" or pair not in above]

        effects = [v for v in others if model.roles[v] != "cause"]
        ordinal = {self._found.sample.columns[k] for k in self._found.sample.ordinal.nonzero()[0]}
        noisy = [v for v in items if self._found.residuals[v]]
        return [
            absent("arrow", product(others, items)),
            absent("covariance", combinations(noisy, 2)),
            absent("arrow", product(others, effects))
            + absent("covariance", combinations(others, 2)),
            [own[k] for k in layout.fixed if own[k][1] not in ordinal or own[k][0] != "variance"],
        ]

    @cached_property
    def _level(self) -> float:
        share = self._evidence.constants["share-for-constraints"]
        return share * self._evidence.alpha / max(sum(map(len, self._candidates)), 1)

    def _row(self, kind: str, ends: Sequence[str]) -> Statement:
        """As the score tests spell it."""
        a, b = self._names[ends[0]], self._names[ends[-1]]
        turned = kind == "covariance" and (kind, b, a) in self._freeing(frozenset()).index
        return (kind, b, a) if turned else (kind, a, b)

    def _freed(self, facts: Facts) -> frozenset[Statement]:
        self._names |= {latent: self._names[label] for label, latent in arguments(facts, "named")}
        raised = ((kind, ends) for name, kind in FREEING.items() for ends in arguments(facts, name))
        return frozenset(self._row(*objection) for objection in raised)

    def _freeing(self, freed: frozenset[Statement]) -> Freeing:
        if freed not in self._conditioned:
            if freed:
                known = (row for row in sorted(freed) if freed - {row} in self._conditioned)
                last = next(known, max(freed))
                self._conditioned[freed] = self._freeing(freed - {last}).given(last)
            else:
                lists = (
                    likeliest_first(self._found, rows)[:SHORTLIST] for rows in self._candidates
                )
                self._conditioned[freed] = Freeing.of(self._found, [r for s in lists for r in s])
        return self._conditioned[freed]

    def screen(self, name: str, facts: Facts) -> Iterator[Finding]:
        if name != "strains":
            raise RuleError(f"there is no screen called '{name}'")
        freed = self._freed(facts)
        if (
            self._found.df <= len(freed)
            or len(freed) >= self._evidence.constants["most-objections"]
        ):
            return
        freeing, ids = self._freeing(freed), {name: v for v, name in self._names.items()}
        ids |= {self._names[label]: latent for label, latent in arguments(facts, "named")}
        own = set(rows_of(self._found.layout))
        needed = critical(self._level)
        ranked = sorted(
            freeing.index, key=lambda r: (freeing.statistic(r) < needed, -freeing.gain(r))
        )
        for row in ranked[:OFFERED]:
            kind = f"{'fixed' if row in own else 'absent'}-{row[0].replace('arrow', 'path')}"
            yield Finding(kind, (ids[row[1]], ids[row[2]]), round(freeing.statistic(row), 2))

    def answer(self, questions: Sequence[Question], facts: Facts) -> Iterator[Answer]:
        freed = self._freed(facts)
        for kind, given in questions:
            roles = dict(given)
            match kind:
                case "no-path" | "path-as-fixed":
                    yield self._score(self._row("arrow", (roles["cause"], roles["effect"])), freed)
                case "no-covariance" | "covariance-as-fixed":
                    yield self._score(self._row("covariance", roles["pair"]), freed)
                case "variance-as-fixed":
                    yield self._score(self._row("variance", [roles["variable"]]), freed)
                case "possible-variance":
                    yield self._possible_variance(self._names[roles["variable"]])
                case "loading-at-least":
                    pair = self._names[roles["cause"]], self._names[roles["effect"]]
                    yield self._sizeable(self._found.paths[pair], roles["size"])
                case "exact-fit":
                    yield self._exact_fit()
                case _:
                    raise RuleError(f"no oracle of this method answers the test '{kind}'")

    def _score(self, row: Statement, freed: frozenset[Statement]) -> Answer:
        freeing = self._freeing(freed)
        if row not in freeing.index or not (statistic := freeing.statistic(row)):
            return untestable("freeing it would hardly change the fit")
        change, after = freeing.change(row), freeing.given(row)
        if row[0] == "variance" and change < 0 and not self._found.residuals[row[1]]:
            return untestable("a variance cannot be less than zero")
        needed = critical(self._level)
        rivals = [
            f"{a} {'→' if kind == 'arrow' else '↔'} {b}"
            for kind, a, b in sorted(after.index, key=freeing.gain, reverse=True)
            if (kind, a, b) != row
            and freeing.gain((kind, a, b)) > freeing.gain(row) - needed / 2
            and freeing.statistic((kind, a, b)) > needed
            and after.statistic((kind, a, b)) < needed
        ]
        note = f"Freed, it would move by about {change:+.2f}, standardised."
        note += f" Freeing {' or '.join(rivals[:2])} would do about as well." if rivals else ""
        # A first loading is fixed by default, so in a tie the fault is with another fixed value.
        first = next((own for own in self._model.parameters if own[:2] == ("arrow", row[1])), None)
        strength = round(freeing.gain(row), 3) - 0.002 * (row == first)
        answer = self._evidence.judge(statistic, 1, self._level, strength=strength)
        return replace(answer, note=note)

    def _one_sided(self, z: float, note: str) -> Answer:
        level, p_value = self._evidence.level_among(len(self._index)), rounded(float(ndtr(-z)))
        verdict: Verdict = "holds" if p_value >= level else "fails"
        rows = self._evidence.rows
        return Answer(
            verdict, rounded(z), None, p_value, level, rows, note=note, strength=rounded(z)
        )

    def _sizeable(self, loading: Estimated, size: float) -> Answer:
        value, error = loading
        if error is None or error < 1e-9:
            return untestable("it has no standard error")
        note = f"Its loading is {value:.2f}, with a standard error of {error:.2f}."
        return self._one_sided((size - abs(value)) / error, note)

    def _possible_variance(self, name: str) -> Answer:
        place = self._found.layout.own.start + self._index[name]
        value, error = self._found.raw[place]
        if place in self._found.layout.fixed:
            return untestable("the model fixes it")
        note = f"It is {self._found.residuals[name]:.2f} of the whole variance."
        return self._one_sided(-value / error, note)

    def _exact_fit(self) -> Answer:
        fit, sample = self._found.fit, self._found.sample
        if fit.chi_square is None or fit.rmsea is None:
            return untestable("the model has no chi-square to test")
        note, statistic = f"Its RMSEA is {fit.rmsea:.3f}.", fit.chi_square
        if fit.estimator != "WLSMV":
            statistic *= bartlett(len(sample.columns), sample.rows)
            note += " The chi-square has Bartlett's correction for few rows."
        return replace(self._evidence.judge(statistic, fit.df, self._evidence.level), note=note)
