"""A finished run's model, with its standardised estimates as values."""

from math import sqrt

from latentry.engine.model.model import ZERO, Model, Parameter, Role, Statement
from latentry.store.record import Record


def model_of(record: Record) -> Model:
    """Variables have their names, and those with no link are left out."""
    residuals = {v.name: v.residual for v in record.variables}
    parameters: dict[Statement, Parameter] = {
        ("arrow" if edge.directed else "edge", edge.source, edge.target): Parameter(edge.estimate)
        for edge in record.edges
    }
    for link in record.covariances:
        scale = sqrt(abs((residuals[link.source] or 0) * (residuals[link.target] or 0)))
        value = None if link.estimate is None else link.estimate * scale
        parameters["covariance", link.source, link.target] = Parameter(value)
    ends = {end for row in parameters for end in row[1:]}
    roles: dict[str, Role] = {
        v.name: "latent" if v.latent else v.role or "unknown"
        for v in record.variables
        if v.name in ends
    }
    for name in roles:
        residual = residuals[name]
        parameters["variance", name, name] = ZERO if residual == 0 else Parameter(residual)
    return Model(roles, parameters)
