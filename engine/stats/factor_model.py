"""A few correlated factors, each behind signals of its own."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from latentry.engine.data.dataset import Array
from latentry.engine.model.model import Model
from latentry.engine.stats.fitting import fit


def factor_model(covariance: Array, sizes: Sequence[int], rows: int) -> tuple[Array, Array]:
    """The loadings of the branches, and the latents' covariance, by maximum likelihood."""
    branches, count = len(covariance), len(sizes)
    owners = np.repeat(np.arange(count), sizes)
    columns, latents = [f"b{k}" for k in range(branches)], [f"f{k}" for k in range(count)]
    model = Model.stated(
        [
            *(("latent", latent) for latent in latents),
            *(("arrow", latents[k], column) for k, column in zip(owners, columns, strict=True)),
            *(("arrow", *pair) for pair in combinations(latents, 2)),
        ]
    )
    joint = fit(model, columns, covariance, 0.01 / rows).solution.covariance
    among = joint[branches:, branches:]
    return np.eye(count)[owners] * joint[:branches, branches:] / among.diagonal(), among
