"""What the report's script needs: every explanation, and the changes of each stage."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from latentry.engine.views.audit import Claim
from latentry.engine.views.pictures.levels import Pictures
from latentry.engine.views.proof import ProofStep
from latentry.engine.views.references import cited
from latentry.engine.views.replay import Frame, Statement
from latentry.engine.views.structure import Tie, edge_text
from latentry.engine.views.why import Answer, Explainer
from latentry.engine.views.words import citation, terms_in
from latentry.text import counted, listed, printable

_NOUNS = {"edge": "undirected edge"}


def report_data(
    explainer: Explainer, pictures: Pictures, frames: Sequence[Frame], drawn: dict[Statement, str]
) -> dict[str, Any]:
    """Topics are explanations, by the id of what they explain. They share one table of steps."""
    structure, audit = explainer.structure, explainer.audit
    record = structure.record
    ids = {name: variable for variable, name in audit.names.items()}
    ids |= {c.name: f"u{k}" for k, c in enumerate(record.unplaced) if c.name not in ids}
    answers = {topic: explainer.answer(name) for name, topic in ids.items()}
    answers |= {topic: explainer.tie(tie) for tie, topic in pictures.topics.items()}
    answers |= {f"o{k}": explainer.objection(each) for k, each in enumerate(record.objections)}
    ties: dict[str, Sequence[Tie]] = {ids[name]: structure.ties(name) for name in structure.placed}
    for topic, (a, b, bundled) in pictures.bundles.items():
        sentence = f"{a} and {b} have no edge of their own, but are joined through their parts."
        answers[topic], ties[topic] = ([sentence], []), bundled
    for statement, topic in drawn.items():
        if topic not in answers:
            answers[topic] = explainer.answer(*statement[1:])
    changes = list(_changes(frames))
    for k, (frame, (added, removed)) in enumerate(zip(frames, changes, strict=True)):
        sentences = [f"{frame.title}.", *_counts("Added", added), *_counts("Removed", removed)]
        answers[f"f{k}"] = sentences, [Claim(firing) for firing in frame.firings]
    steps = audit.steps(claim for _, claims in answers.values() for claim in claims)
    glossary: dict[str, str] = {}

    def terms(found: dict[str, str]) -> list[str]:
        glossary.update({printable(term): printable(means) for term, means in found.items()})
        return list(map(printable, found))

    def topic_data(topic: str, answer: Answer) -> dict[str, Any]:
        return {
            "sentences": list(map(printable, answer[0])),
            "terms": terms(terms_in(" ".join(answer[0]))),
            "roots": [claim.id for claim in answer[1]],
            "ties": [[pictures.topics[t], printable(edge_text(t))] for t in ties.get(topic, ())],
        }

    def step_data(step: ProofStep) -> dict[str, Any]:
        tests = [[t.bearing, printable(t.finding), printable(t.figures)] for t in step.tests]
        return {
            "text": printable(step.text),
            "status": step.status,
            "rule": step.rule,
            "source": step.source,
            "tests": tests,
            "because": step.because,
            "terms": terms(step.terms(" ".join([step.text, *(t for _, *ts in tests for t in ts)]))),
        }

    def kind(name: str) -> str:
        if name in structure.variables:
            return pictures.outline.kind(name) if name in structure.placed else "unplaced"
        return "withdrawn latent" if name in record.withdrawn.values() else "set aside"

    return {
        "names": [[topic, printable(name), kind(name)] for name, topic in ids.items()],
        "frames": [
            {
                "title": f"{k + 1} of {len(frames)}: {frame.title}",
                "added": [drawn[statement] for statement in added],
                "removed": [drawn[statement] for statement in removed],
            }
            for k, (frame, (added, removed)) in enumerate(zip(frames, changes, strict=True))
        ],
        "topics": {topic: topic_data(topic, answer) for topic, answer in answers.items()},
        "steps": {key: step_data(step) for key, step in steps.items()},
        "rules": {rule.id: [rule.says, terms(terms_in(rule.says))] for rule in record.rules},
        "glossary": glossary,
        "references": {rule.id: cited([citation(rule.cites)]) for rule in record.rules},
    }


def _changes(frames: Iterable[Frame]) -> Iterator[tuple[list[Statement], list[Statement]]]:
    before = frozenset[Statement]()
    for frame in frames:
        yield sorted(frame.graph - before), sorted(before - frame.graph)
        before = frame.graph


def _counts(verb: str, statements: Iterable[Statement]) -> list[str]:
    kinds = Counter(statement[0] for statement in statements)
    parts = [counted(count, _NOUNS.get(kind, kind)) for kind, count in kinds.items()]
    return [f"{verb} {listed(parts)}."] * bool(parts)
