"""Latent structures to draw data from."""

import re
from dataclasses import replace
from itertools import count

import numpy as np

from latentry.engine.model.model import FREE, Model, Role, Statement
from latentry.errors import InputError

MAX_RANDOM_LATENTS = 1_000


def define(text: str, non_gaussian: str = "") -> Model:
    """A model from clauses such as `"L1 > L2 3; L2 > 3 both; L1 > both; 2"`.

    A clause gives causes, `>`, and their effects. A number stands for that many new measured
    variables, named x1, x2 and so on. A clause without `>` gives variables with no cause.
    A clause `a ~ b` correlates two errors. Names of the form L1 are latent.
    """
    fresh = (f"x{k}" for k in count(1))

    def expand(words: str) -> list[str]:
        return [
            name
            for word in words.split()
            for name in ([next(fresh) for _ in range(int(word))] if word.isdigit() else [word])
        ]

    links: list[Statement] = []
    names: dict[str, None] = {}
    for clause in text.split(";"):
        left, _, right = clause.replace("~", ">").rpartition(">")
        causes, effects = expand(left), expand(right)
        kind = "covariance" if "~" in clause else "arrow"
        links += [(kind, cause, effect) for cause in causes for effect in effects]
        names |= dict.fromkeys(causes + effects)
    latents = sorted((n for n in names if re.fullmatch(r"L\d+", n)), key=lambda n: int(n[1:]))
    sources = {cause for kind, cause, _ in links if kind == "arrow"}
    roles: dict[str, Role] = dict.fromkeys(latents, "latent")
    roles |= {v: "unknown" if v in sources else "item" for v in names if v not in roles}
    return Model(roles, dict.fromkeys(links, FREE), non_gaussian=frozenset(non_gaussian.split()))


_TREE = "L1 > L2 L3 L4 L5; L2 > 3; L3 > 3; L4 > 3; L5 > 3"
_HIERARCHY = define(
    "L1 > L2 L3 L5 L6 L7; L2 > L4 L5; L3 > L8; L4 > 3; L5 > 3; L6 > 3; L7 > 3; L8 > 3;"
    "L2 > 2; L3 > 2"
)

MODELS = {
    # Figures 3a, 3b and 1 of the paper.
    "measurement": define("L1 > L2 L3 3; L2 > L3 3; L3 > 3", "L2"),
    "tree": define(_TREE, "L1"),
    "hierarchy": replace(_HIERARCHY, non_gaussian=frozenset({"L2", "L3"})),
    "one-factor": define("L1 > 6"),
    "gaussian": _HIERARCHY,
    "skewed-indicators": replace(_HIERARCHY, non_gaussian=frozenset(_HIERARCHY.measured)),
    "non-gaussian": replace(
        _HIERARCHY, non_gaussian=frozenset(_HIERARCHY.measured + _HIERARCHY.latents)
    ),
    "collider": define("L1 > L3 3; L2 > L3 3; L3 > L4 3; L4 > 3"),
    "chain": define("L1 > L2 3; L2 > L3 3; L3 > L4 3; L4 > 3", "L1"),
    "diamond": define("L1 > L2 L3 3; L2 > L4 3; L3 > L4 3; L4 > 3", "L1"),
    "two-triangles": define(
        "L1 > L2 L3 L4 L5 L6 L7; L2 > L3 3; L3 > 3; L4 > L5 3; L5 > 3; L6 > 3; L7 > 3", "L2 L4"
    ),
    "cross-loading": define(f"{_TREE}; L2 L3 > both", "L1"),
    "islands": define("L1 > L2 3; L2 > 3; L3 > 4; 2", "L1"),
    "no-latents": define("8"),
}


def named_model(name: str, rng: np.random.Generator) -> Model:
    """One of `MODELS`, or for `random-K` a new hierarchy of K latents."""
    if name in MODELS:
        return MODELS[name]
    size = re.fullmatch(r"random-(\d{1,9})", name)
    if not size or not 1 <= int(size[1]) <= MAX_RANDOM_LATENTS:
        raise InputError(
            f"There is no model {name!r}. Choose from {', '.join(MODELS)}, "
            f"or random-K with K from 1 to {MAX_RANDOM_LATENTS}."
        )
    return _random_model(int(size[1]), rng)


def _random_model(size: int, rng: np.random.Generator) -> Model:
    """Grown level by level. Every latent gets four neighbours that it separates, or more."""
    clauses, born = [], 1
    for parent in range(1, size + 1):
        branches = 0
        for _ in range(rng.integers(2, 5)):
            if born + 2 <= size and rng.random() < 0.2:  # two children that form a triangle
                clauses += [f"L{parent} > L{born + 1}", f"L{parent} L{born + 1} > L{born + 2}"]
                born += 2
            elif born < size:
                born += 1
                clauses.append(f"L{parent} > L{born}")
            else:
                break
            branches += 1
        lacking = 3 + (parent == 1) - branches
        if lacking > 0:
            clauses.append(f"L{parent} > {lacking + rng.integers(3)}")
    skewed = np.flatnonzero(rng.random(size) < 0.4) + 1
    return define(";".join(clauses), " ".join(f"L{k}" for k in skewed))
