"""An explanation: an answer, and the steps of proof beneath it."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain, groupby
from typing import Any, Literal

from latentry.engine.views.references import cited
from latentry.engine.views.words import citation, first_sentence, terms_in, words
from latentry.store.record import Verdict
from latentry.text import WIDTH, counted, p_value, wrapped

SCREEN_LINES = 40
MARKS = {"supports": "✓", "stops": "Reason:", "aside": "·", "untestable": "?"}
_MOST_SPELT_OUT = 3  # of a step's tests, unless all is asked for
_NARROWEST = 50  # columns of text, however deep the indent
_ORIGINS = {"assumed": "assumed: you stated it", "screen": "offered by a screen"}


@dataclass(frozen=True)
class Check:
    """A test that a rule asked for, and the verdict that the rule needed.

    `finding` says what the data showed. `bearing` says whether that supports a step that was
    taken, stops one that was declined, or is aside from why that was declined.
    """

    claim: str
    verdict: Verdict
    needed: Verdict
    p_value: float | None
    threshold: float | None
    statistic: float | None
    df: float | None
    tolerance: float
    columns: tuple[str, ...]
    note: str
    finding: str
    bearing: Literal["supports", "stops", "aside", "untestable"]

    @property
    def figures(self) -> str:
        parts = []
        if self.p_value is not None:
            parts.append(p_value(self.p_value))
        if self.statistic is not None:
            degrees = f" on {self.df:.4g} df" if self.df else ""
            parts.append(f"statistic {self.statistic:z.2f}{degrees}")
        if parts and self.threshold is not None:
            parts[0] += f" (threshold {self.threshold:.2g})"
        if self.tolerance:
            parts.append(f"tolerance {self.tolerance:.2g}")
        if self.columns:
            parts.append(f"columns {', '.join(self.columns)}")
        return "; ".join(filter(None, [*parts, self.note]))


@dataclass(frozen=True)
class ProofStep:
    id: str
    text: str
    status: Literal["applied", "blocked", "assumed", "screen", "data"]
    firing: int | None = None
    rule: str = ""
    cites: str = ""
    says: str = ""
    tests: tuple[Check, ...] = ()
    because: tuple[str, ...] = ()  # ids of steps
    withdrawn: dict[str, str] = field(default_factory=dict)  # what each such latent in it was

    @property
    def is_evidence(self) -> bool:
        return bool(self.tests) or self.status == "assumed"

    @property
    def source(self) -> str:
        if self.rule:
            return f"{self.rule}: {citation(self.cites)}"
        return _ORIGINS.get(self.status, "the data")

    def terms(self, text: str) -> dict[str, str]:
        """Those that a reader needs for this much of its text."""
        return {k: v for k, v in self.withdrawn.items() if k in text} | terms_in(text)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Proofs share steps, so each is kept once, by its id. `roots` bear directly on the answer."""

    sentences: tuple[str, ...]  # the first is the answer in short
    roots: tuple[str, ...]
    steps: dict[str, ProofStep]

    @property
    def answer(self) -> str:
        return " ".join(self.sentences)

    def to_dict(self) -> dict[str, Any]:
        steps = [asdict(step) for step in self.steps.values()]
        return {"answer": self.answer, "roots": list(self.roots), "steps": steps}

    def text(self, full: bool = False, width: int = WIDTH) -> str:
        """Unless `full`, only the evidence nearest to the answer, as much as fits a screen."""
        return "\n".join(self._lines(self.steps if full else self._screenful(width), width, full))

    def __repr__(self) -> str:
        return self.text()

    def _screenful(self, width: int) -> set[str]:
        """Each root with its nearest evidence, then more. Some evidence always shows."""
        trails, firsts = self._trails(self.roots), map(self._nearest_evidence, self.roots)
        tested = (trail for step, trail in trails if any(t.p_value is not None for t in step.tests))
        shown = next(firsts, set())
        if not any(self.steps[key].is_evidence for key in shown):
            shown |= next(tested, set())
        for trail in chain(firsts, (trail for _, trail in trails)):
            if len(self._lines(shown | trail, width, False)) > SCREEN_LINES:
                break
            shown |= trail
        return shown

    def _nearest_evidence(self, root: str) -> set[str]:
        return next((trail for step, trail in self._trails([root]) if step.is_evidence), {root})

    def _trails(self, roots: Iterable[str]) -> list[tuple[ProofStep, set[str]]]:
        """Roots and evidence, each with the way to it: nearest first, and assumptions early."""
        trails = {root: {root} for root in roots}
        frontier, evidence = deque(trails), []
        while frontier:
            step = self.steps[frontier.popleft()]
            if step.is_evidence or step.id in self.roots:
                evidence.append(step)
            for premise in (k for k in step.because if k not in trails):
                trails[premise] = trails[step.id] | {premise}
                frontier.append(premise)
        evidence.sort(key=lambda step: len(trails[step.id]) - 2 * (step.status == "assumed"))
        return [(step, trails[step.id]) for step in evidence]

    def _lines(self, shown: Collection[str], width: int, full: bool) -> list[str]:
        lines: list[str] = []
        explained: set[str] = set()
        for text, first, rest, terms in self._paragraphs(shown, full):
            fresh = [term for term in terms if term not in explained]
            explained.update(terms)
            paragraphs = [] if text is None else [(text, first, rest)]
            paragraphs += ((f"{term}: {terms[term]}", f"{rest}* ", f"{rest}  ") for term in fresh)
            for paragraph, start, onward in paragraphs:
                head, *tail = wrapped(paragraph, max(width - len(onward), _NARROWEST))
                lines += [start + head, *(onward + line for line in tail)]
        sources = [self.steps[key].source for key in shown]
        paper = [words()["paper"] for source in sources if words()["paper"] in source]
        notes = cited(sources if full else paper)
        if hidden := len(self.steps) - len(shown):
            notes.append(f"{counted(hidden, 'more step')}: add --full to see them all.")
        return lines + [""] * bool(notes) + [line for n in notes for line in wrapped(n, width)]

    def _paragraphs(
        self, shown: Collection[str], full: bool
    ) -> Iterator[tuple[str | None, str, str, dict[str, str]]]:
        """Each with what starts its first line and its others, and the terms to explain."""
        lead, *details = self.sentences
        yield lead, "", "", {}
        yield " ".join(details) or None, "", "", terms_in(self.answer)
        opened: set[int | str | None] = set()  # the firings and rules that were spelt out
        stack = [(root, "", "") for root in reversed(self.roots) if root in shown]
        while stack:
            key, branch, indent = stack.pop()
            step = self.steps[key]
            if not branch:
                yield "", "", "", {}
            repeated = step.firing in opened and bool(step.tests or step.because)
            source = f"{step.rule}, as above" if repeated else step.source
            below = [] if repeated else [k for k in step.because if k in shown]
            beside = indent + ("│ " if below else "  ")
            said = [f"{step.text}  [{source}]"]
            yield said[0], branch, beside, {}
            if step.says and (full or key == self.roots[0]) and step.rule not in opened:
                said.append(f"The rule: {step.says if full else first_sentence(step.says)}")
                yield said[-1], beside, beside, {}
                opened.add(step.rule)
            for bearing, finding, figures in _test_lines(() if repeated else step.tests, full):
                said += [finding, figures]
                yield f"{MARKS[bearing]} {finding}", beside, beside + "  ", {}
                if figures:
                    yield figures, beside + "  ", beside + "  ", {}
            yield None, beside, beside, step.terms(" ".join(said))
            opened.add(step.firing)
            for premise in reversed(below):
                stem, rail = ("└─ ", "   ") if premise == below[-1] else ("├─ ", "│  ")
                stack.append((premise, indent + stem, indent + rail))


def _test_lines(tests: Sequence[Check], full: bool) -> Iterator[tuple[str, str, str]]:
    """Of many tests, the later ones run together without their figures."""
    spelt = len(tests) if full or len(tests) <= _MOST_SPELT_OUT + 1 else _MOST_SPELT_OUT
    for test in tests[:spelt]:
        yield test.bearing, test.finding, test.figures
    for bearing, some in groupby(tests[spelt:], lambda test: test.bearing):
        yield bearing, "; ".join(test.finding for test in some), ""
