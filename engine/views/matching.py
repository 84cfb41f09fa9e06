"""Match the latents of two runs by what they measure, whatever they are called."""

from latentry.engine.views.structure import Structure
from latentry.store.record import Record

LEAST_OVERLAP = 0.5  # shared neighbours, as a share of those that either latent has


def match_latents(first: Record, second: Record) -> dict[str, str]:
    """Pair latents one to one, best overlap first. Returns the second's names by the first's.

    Latents are compared by their columns. Those left over, such as the ones with no columns, are
    then compared by their columns and paired neighbours. No direction plays a part.
    """
    ours, theirs = Structure(first), Structure(second)
    matches: dict[str, str] = {}
    while True:
        one = _neighbourhoods(ours, matches)
        other = _neighbourhoods(theirs, {name: name for name in matches.values()})
        overlaps = [
            (-len(near & far) / len(near | far), sorted(near), sorted(far), a, b)
            for a, near in one.items()
            for b, far in other.items()
            if not near.isdisjoint(far)
        ]
        before = len(matches)
        for overlap, _, _, a, b in sorted(overlaps):
            if -overlap >= LEAST_OVERLAP and a not in matches and b not in matches.values():
                matches[a] = b
        if len(matches) == before:
            return matches


def _neighbourhoods(graph: Structure, paired: dict[str, str]) -> dict[str, set[tuple[bool, str]]]:
    """For each unpaired latent, its neighbours that both runs can name, and which are latent."""
    return {
        latent: {
            (name in paired, paired.get(name, name))
            for name in graph.around[latent]
            if name in paired or not graph.variables[name].latent
        }
        for latent in graph.latents
        if latent not in paired
    }
