"""Real runs, each made once for all the tests that only read it."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import latentry

ROOT = Path(__file__).parent.parent
SCHOOL = ROOT / "examples" / "holzinger_swineford_9.csv"
SCORES = [f"x{k}" for k in range(1, 10)]
NAMES = {"visual": ["x1", "x2"], "verbal": ["x4", "x5"], "speed": ["x7", "x8"]}
AWKWARD = [
    "b b",
    "1BACK",
    "it's",
    "L1",
    "日本語",
    'q"`{$run}\\',
    "</script><script>document.title='run'</script>&lt;",
    "=1+1",
    "\x1b[31mred;\\u0022#\nline",
]


def school_table():
    return pd.read_csv(SCHOOL)[SCORES]


def awkward_table():
    return school_table().set_axis(AWKWARD, axis="columns")


def table(model):
    return latentry.simulate(model, 2000, "survey", 1)[0]


def lingam_table():
    a, b, c, d = np.random.default_rng(0).uniform(-1, 1, (4, 2000))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + d})


@cache
def run(name):
    if name == "school":
        return latentry.discover(SCHOOL, columns=SCORES)
    if name == "awkward":
        return latentry.discover(awkward_table())
    if name == "steered":
        knowledge = {
            "names": NAMES,
            "together": [["x7", "x8", "x9"]],
            "forbidden": [["verbal", "visual"], ["visual", "x9"]],
        }
        return latentry.discover(school_table(), knowledge=knowledge)
    if name == "lingam":
        return latentry.lingam(lingam_table())
    if name == "islands":
        return latentry.discover(table(name).assign(town="Pasteur"))
    return latentry.discover(table(name))


def latent_of(result, column):
    return next(edge.source for edge in result.edges if edge.target == column)


def has_control_characters(text):
    return any(character < " " and character != "\n" for character in text)
