"""How often each oracle rejects a true hypothesis, when every variable has one kind of noise.

python benchmarks/oracles.py [--draws 400] [--rows 2000] [--protocol survey] [NOISE ...]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from latentry.engine.data.dataset import Dataset
from latentry.engine.data.loading import load
from latentry.engine.methods.simulation.drawing import NOISES, draw_population, draw_table
from latentry.engine.methods.simulation.models import define
from latentry.engine.oracles.discovery import DiscoveryOracles
from latentry.engine.oracles.evidence import ALPHA, Evidence
from latentry.engine.oracles.higher_moments import SampleHigherMoments
from latentry.engine.oracles.lingam import LingamOracles, complete_columns
from latentry.engine.oracles.questions import ALL_OTHERS, SOME_OTHER, Answer, Facts, Question
from latentry.engine.runtime.rulebook import load_rulebook
from latentry.engine.runtime.session import one_thread
from latentry.store.record import Fact

Arrow = tuple[str, str]

# L2 and L3 form a triangle with L1. The chain of a, b and c is for LiNGAM's test.
MODEL = define(
    "L1 > L2 L3 L4 L5 L6; L2 > L3 x1 x2 x3; L3 > x4 x5 x6; L4 > x7 x8 x9; L5 > x10 x11 x12;"
    "L6 > y1 y2 y3 y4 y5 y6; a > b; b > c"
)
LEVEL = "single-test"
CHAIN = ("a", "b", "c")
HALF, REST = ("y1", "y2", "y3"), ("y4", "y5", "y6")
TRUE = [edge for edge in MODEL.edges if edge[0] in MODEL.latents]
LOWEST = [edge for edge in TRUE if edge[1] in MODEL.measured]


def state(arrows: Iterable[Arrow]) -> Facts:
    """The facts of a run that has drawn these arrows. Whatever has no parent yet is active."""
    arrows = list(arrows)
    latents = {cause for cause, _ in arrows}
    active = {*MODEL.measured, *latents} - {effect for _, effect in arrows} - {"b", "c"}
    statements = {
        "arrow": arrows,
        "latent": [(v,) for v in latents],
        "active": [(v,) for v in active],
    }
    return {
        kind: {str(args): Fact(f"{kind}({','.join(args)})", kind, args) for args in every}
        for kind, every in statements.items()
    }


def ask(kind: str, **roles: object) -> Question:
    return Question(kind, tuple(roles.items()))


def rank_one(left: tuple[object, ...], right: tuple[object, ...] = ()) -> Question:
    return ask("rank", left=left, right=(*right, ALL_OTHERS), at_most=1, level=LEVEL)


START, CLUSTERED, FINISHED = state([]), state(LOWEST), state(TRUE)
OVERFULL = state([*TRUE, ("L4", "L5")])
ONE_LEFT_OUT = state(edge for edge in LOWEST if edge[1] != "y6")
SPLIT = state(("L7" if effect in REST else cause, effect) for cause, effect in LOWEST)
CROSS_LOADING, SPARE_EDGE = (("arrow", "L4", "x1"),), (("arrow", "L4", "L5"),)
PURITY = ask("rank", left=("L4", SOME_OTHER), right=("L5", SOME_OTHER), at_most=1, level=LEVEL)

HYPOTHESES: dict[str, tuple[Question, Facts]] = {
    "uncorrelated": (ask("uncorrelated", pair=("a", "x1")), START),
    "rank, two columns": (rank_one(("x1", "x2")), START),
    "rank, three columns": (rank_one(HALF), START),
    "rank, pure latents": (rank_one(("L4", "L5")), CLUSTERED),
    "rank, impure latents": (rank_one(("L2", "L3")), CLUSTERED),
    "rank, purity": (PURITY, CLUSTERED),
    "rank, one parent": (rank_one((HALF, REST), (HALF, REST)), START),
    "rank, known parent": (rank_one(("L6", "y6"), ("L6",)), ONE_LEFT_OUT),
    "rank, same latent": (rank_one(("L6", "L7"), ("L6", "L7")), SPLIT),
    "independent": (ask("independent", pair=("L4", "L5"), given=("L1",)), FINISHED),
    "present-fits, loading": (ask("present-fits", add=CROSS_LOADING, level=LEVEL), FINISHED),
    "present-fits, latent edge": (ask("present-fits", add=SPARE_EDGE, level=LEVEL), FINISHED),
    "revised-fits": (
        ask("revised-fits", remove=SPARE_EDGE, level=LEVEL),
        state([*TRUE, ("L4", "L5")]),
    ),
    "gin": (ask("gin", cause="L1", effect="L4"), FINISHED),
    "gin, given a latent": (ask("gin", cause="L2", effect="L3", given=("L1",)), FINISHED),
}


def answers(data: Dataset) -> dict[str, Answer]:
    book = load_rulebook()
    tuning = ALPHA, book.constants, book.levels
    evidence = Evidence(data.names, data.correlation, data.effective_rows, 0, *tuning, stated=True)
    shapes = SampleHigherMoments(data, list(range(len(data.names))), book.constants)
    oracles = DiscoveryOracles(evidence, shapes)
    found = {name: oracles.answer([q], facts)[0] for name, (q, facts) in HYPOTHESES.items()}
    chain = complete_columns(data)[[evidence.index[name] for name in CHAIN]]
    lingam = LingamOracles(CHAIN, chain, set(), *tuning)
    return found | {"unrelated (LiNGAM)": lingam.unrelated(("a", "c"), ["b"])}


def rejections(found: list[Answer]) -> str:
    p_values = np.array([answer.p_value for answer in found if answer.p_value is not None])
    untestable = f" ({len(found) - len(p_values)} untestable)" * (len(p_values) < len(found))
    return f"{np.mean(p_values < 0.05):.1%}, {np.mean(p_values < 0.01):.1%}{untestable}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = ["gaussian", "uniform", "exponential", "t5"]
    parser.add_argument("noises", nargs="*", default=usual, help=", ".join(NOISES))
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--protocol", choices=["paper", "survey"], default="survey")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    model = replace(MODEL, non_gaussian=frozenset(MODEL.latents + MODEL.measured))
    found: dict[str, dict[str, list[Answer]]] = defaultdict(lambda: defaultdict(list))
    for noise in options.noises:
        for _ in range(options.draws):
            population = draw_population(model, options.protocol, rng)
            data = load(draw_table(population, options.rows, rng, noise))
            for name, answer in answers(data).items():
                found[name][noise].append(answer)
    print(f"Shares of p-values under 0.05 and under 0.01, in {options.draws} draws\n")
    print("| Test |", " | ".join(options.noises), "|")
    print("|---" * (1 + len(options.noises)) + "|")
    for name, by_noise in found.items():
        print(f"| {name} |", " | ".join(map(rejections, by_noise.values())), "|")


if __name__ == "__main__":
    with one_thread():
        main()
