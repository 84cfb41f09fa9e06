"""Notes on how far a graph under misfit can be trusted."""

from collections.abc import Iterator

from scipy.special import chdtrc

from latentry.store.record import Record, Test
from latentry.text import listed

OTHER_TOLERANCES = (0.5, 2.0)  # times the one that a test had
LARGE_RESIDUAL = 0.1
BEYOND_CHANCE = 4  # standard errors, as these are the largest of many


def fragility(record: Record) -> Iterator[str]:
    if not record.run.tolerance:
        return
    if latents := _close_calls(record):
        yield (
            f"The answer is fragile around {listed(latents)}: with half or twice the tolerance, a"
            " test that adds or removes a latent there goes the other way. Compare runs with"
            " `--tolerance`, or state the count with `--factors`."
        )
    least = max(LARGE_RESIDUAL, BEYOND_CHANCE / record.run.rows**0.5)
    if pairs := [f"{r.first} with {r.second}" for r in record.residuals if abs(r.estimate) > least]:
        yield (f"The graph leaves correlations above {least:.2f} unexplained: {listed(pairs, 4)}.")


def _close_calls(record: Record) -> list[str]:
    """Of the tests that a rule made of the same variables, only the last one decided."""
    tests = {test.id: test for test in record.tests}
    last = {
        (firing.rule, test.variables): test
        for firing in record.firings
        if firing.blocked in (None, "test")
        and any(key.startswith("latent(") for key in firing.concludes + firing.withdraws)
        for test in map(tests.__getitem__, firing.holds + firing.fails)
    }
    touched = {v for test in last.values() if _could_turn(test) for v in test.variables}
    return [v.name for v in record.variables if v.latent and v.id in touched]


def _could_turn(test: Test) -> bool:
    if not (test.statistic and test.df and test.threshold and test.rows and test.tolerance):
        return False
    misfit = test.rows * test.tolerance**2
    exact = test.statistic * (1 + misfit)
    p_values = (chdtrc(test.df, exact / (1 + misfit * times**2)) for times in OTHER_TOLERANCES)
    return len({bool(p_value >= test.threshold) for p_value in p_values}) > 1
