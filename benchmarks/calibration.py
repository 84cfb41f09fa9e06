"""How often true hypotheses are rejected on coarse and incomplete data, by normal-theory tests.

python benchmarks/calibration.py [--draws 400] [--rows 2000] [CASE ...]
"""

import argparse
from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc

from latentry.engine.data.dataset import Array, Dataset
from latentry.engine.data.loading import load

FACTOR_OF = np.repeat(np.arange(3), 4)
LOADINGS = np.tile([0.85, 0.75, 0.7, 0.6], 3)
FIVE_POINTS = [-1.3, -0.5, 0.3, 1.1]

Damage = Callable[[Array, np.random.Generator], None]


def cut(thresholds: list[float], columns: slice = slice(None)) -> Damage:
    def damage(values: Array, rng: np.random.Generator) -> None:
        for column in values.T[columns]:
            shifted = np.array(thresholds) + rng.uniform(-0.4, 0.4)
            column[:] = np.searchsorted(shifted, column * rng.choice((-1, 1)))

    return damage


def blank(share: float, columns: slice = slice(None)) -> Damage:
    def damage(values: Array, rng: np.random.Generator) -> None:
        values[:, columns][rng.random(values[:, columns].shape) < share] = np.nan

    return damage


def three_forms(values: Array, rng: np.random.Generator) -> None:
    values[rng.integers(1, 4, (len(values), 1)) == np.arange(values.shape[1]) % 4] = np.nan


def dropout(values: Array, rng: np.random.Generator) -> None:
    """Those who score low on the first item tend to skip the last factor."""
    values[values[:, 0] + rng.standard_normal(len(values)) < -0.7, 8:] = np.nan


CASES: dict[str, list[Damage]] = {
    "complete": [],
    "five-point": [cut(FIVE_POINTS)],
    "five-point-skewed": [cut([0.0, 0.7, 1.2, 1.7])],
    "binary": [cut([0.0])],
    "binary-skewed": [cut([0.9])],
    "binary-rare": [cut([1.4])],
    "mixed": [cut([0.3], slice(0, None, 3)), cut(FIVE_POINTS, slice(1, None, 3))],
    "missing-3": [blank(0.03)],
    "missing-30": [blank(0.3)],
    "missing-60": [blank(0.6)],
    "one-column-80": [blank(0.8, slice(1))],
    "three-forms": [three_forms],
    "dropout": [dropout],
    "five-point-missing-3": [cut(FIVE_POINTS), blank(0.03)],
    "five-point-missing-30": [cut(FIVE_POINTS), blank(0.3)],
}


def draw(case: str, rows: int, rng: np.random.Generator) -> Array:
    """Three factors that correlate 0.5, with four items each."""
    factors = (rng.standard_normal((rows, 3)) + rng.standard_normal((rows, 1))) / 2**0.5
    values = factors[:, FACTOR_OF] * LOADINGS
    values += rng.standard_normal(values.shape) * np.sqrt(1 - LOADINGS**2)
    for damage in CASES[case]:
        damage(values, rng)
    return values


def rank_test(data: Dataset, left: list[int], right: list[int]) -> tuple[float, int]:
    """Bartlett's statistic for a cross-covariance of rank 1, and its degrees of freedom."""
    first, second = (np.linalg.cholesky(data.correlation[np.ix_(s, s)]) for s in (left, right))
    cross = np.linalg.solve(first, np.linalg.solve(second, data.correlation[np.ix_(right, left)]).T)
    canonical = np.linalg.svd(cross, compute_uv=False)[1:]
    rows = data.effective_rows - (len(left) + len(right) + 3) / 2
    return -rows * np.log1p(-(canonical**2)).sum(), (len(left) - 1) * (len(right) - 1)


def model_test(data: Dataset) -> tuple[float, int]:
    """The true model's likelihood-ratio statistic, fitted by EM, and its degrees of freedom."""
    sample, items = data.correlation, np.arange(len(FACTOR_OF))
    pattern = np.zeros((len(items), 3))
    pattern[items, FACTOR_OF] = 0.7 * np.sign(sample[items, FACTOR_OF * 4])
    among, unique = np.eye(3), np.full(len(items), 0.5)
    for _ in range(150):
        implied = pattern @ among @ pattern.T + np.diag(unique)
        weights = np.linalg.solve(implied, pattern @ among)
        among = among + weights.T @ (sample - implied) @ weights
        cross = (sample @ weights)[items, FACTOR_OF]
        pattern[items, FACTOR_OF] = cross / np.diag(among)[FACTOR_OF]
        unique = 1 - pattern[items, FACTOR_OF] * cross
    ratio = np.linalg.solve(implied, sample)
    return data.effective_rows * (np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(items)), 51


TESTS: dict[str, Callable[[Dataset], tuple[float, int]]] = {
    "model": model_test,
    "pair": lambda data: rank_test(data, [0, 1], list(range(2, 12))),
    "cluster": lambda data: rank_test(data, [0, 1, 2, 3], list(range(4, 12))),
    "tetrad": lambda data: rank_test(data, [0, 1], [2, 3]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print("Rejections at 5%, and the mean of the statistic over its degrees of freedom")
    print(" " * 22, *(f"{name:>12}" for name in TESTS))
    for case in options.cases:
        samples = (load(draw(case, options.rows, rng)) for _ in range(options.draws))
        statistic, df = np.array([[test(data) for test in TESTS.values()] for data in samples]).T
        rates, ratios = (chdtrc(df, statistic) < 0.05).mean(axis=1), (statistic / df).mean(axis=1)
        print(f"{case:22}", *(f"{a:7.1%} {b:.2f}" for a, b in zip(rates, ratios, strict=True)))


if __name__ == "__main__":
    main()
