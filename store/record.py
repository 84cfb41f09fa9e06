"""A run as plain data: what the engine produces, the store keeps, and every view reads.

Facts, tests and firings name variables by `id`, so that no column name can affect a run.
Edges, which users read, name them by `name`.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from latentry.fit import Fit
from latentry.store.deferred import Deferrable

Verdict = Literal["holds", "fails", "untestable"]
Basis = Literal["assumed", "knowledge", "collider", "non-Gaussianity", "implied"]


@dataclass(frozen=True, slots=True)
class Variable:
    id: str
    name: str
    latent: bool
    residual: float | None = None  # standardised variance that its parents leave unexplained
    reliability: float | None = None  # of a latent
    mean: float | None = None  # of a column, in its own units
    deviation: float | None = None
    ordinal: bool = False
    stability: float | None = None  # share of resamples in which a latent's cluster recurs
    role: Literal["item", "cause", "unknown"] | None = None  # of a column in `discover`
    omega: float | None = None  # McDonald's, for the sum of a latent's columns
    omega_hierarchical: float | None = None  # the part of it that is due to this latent alone
    coding: str | None = None  # JSON: how the file's cells became this column's numbers


@dataclass(frozen=True, slots=True)
class Edge:
    """An arrow, or an edge of unknown direction, whose ends are then in the order fitted."""

    source: str
    target: str
    directed: bool
    rule: str
    fact: str
    estimate: float | None = None
    standard_error: float | None = None
    reason: str | None = None  # why it has no direction
    adjacency_stability: float | None = None
    direction_stability: float | None = None
    basis: Basis | None = None  # what its direction rests on
    correlation: float | None = None  # of its ends, as the model implies it
    rotates: bool = False  # its estimate is fixed only up to a rotation of some latents
    correlation_error: float | None = None  # the standard error of `correlation`


@dataclass(frozen=True, slots=True)
class Covariance:
    """Correlated errors, or a common cause that the graph does not show."""

    source: str
    target: str
    rule: str
    fact: str
    estimate: float | None = None  # the correlation of what their parents leave unexplained
    standard_error: float | None = None
    stability: float | None = None


@dataclass(frozen=True, slots=True)
class Unplaced:
    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Estimate:
    """A row of a user's model, in lavaan's terms and in the columns' own units."""

    left: str
    operator: str
    right: str
    estimate: float
    standard_error: float | None  # None if it is fixed
    fixed: bool = False
    stated: bool = True  # or else added by lavaan's defaults
    label: str = ""


@dataclass(frozen=True, slots=True)
class Correlation:
    first: str
    second: str
    estimate: float
    standard_error: float | None = None


@dataclass(frozen=True, slots=True)
class Objection:
    """Something in a user's model that the data contradict."""

    rule: str
    text: str
    variables: tuple[str, ...]
    fact: str
    tests: tuple[int, ...]  # their ids
    statistic: float | None = None
    p_value: float | None = None


@dataclass(slots=True)
class Sampling(Deferrable):
    """How the standardised estimates vary together from sample to sample, as far as effects need.

    A term is ("arrow", a, b), ("covariance", a, b) or ("scale", a, a), the logarithm of a column's
    deviation. `covariances[k]` is that of the terms at `first[k]` and `second[k]`.
    """

    terms: tuple[tuple[str, str, str], ...]
    first: tuple[int, ...]
    second: tuple[int, ...]
    covariances: tuple[float, ...]
    deviations: dict[str, float]  # of the columns that have units, as the model implies them


# A run makes thousands of the next three, and freezing would make each several times as costly.
@dataclass(slots=True, unsafe_hash=True)
class Fact:
    """A statement about variables, such as `cluster(m1,m2)`, `edge(h1,h2)` or `arrow(h1,m1)`."""

    key: str
    kind: str
    args: tuple[str, ...]
    origin: Literal["rule", "data", "screen", "assumed"] = "rule"
    value: float | None = None  # a screen's measure of it
    live: bool = True
    text: str = ""  # a sentence with the variables' names, written when the run ends


@dataclass(slots=True)
class Test(Deferrable):
    """An oracle's answer. `holds` means that the claim in `text` was not rejected."""

    id: int
    kind: str
    variables: tuple[str, ...]
    columns: tuple[str, ...]  # the measured variables that carried the most weight in it
    verdict: Verdict
    statistic: float | None = None
    df: float | None = None
    p_value: float | None = None
    threshold: float | None = None  # on the p-value, or on the statistic where there is none
    rows: float | None = None
    tolerance: float = 0.0
    note: str = ""
    text: str = ""


@dataclass(slots=True)
class Firing:
    """A rule's proposal, applied unless `blocked` gives the reason why not.

    Ids rise in the order of application. A fact can be withdrawn and concluded again, so the
    support of a premise is the last applied firing before this one that concluded it.
    """

    id: int
    rule: str
    stage: str
    round: int
    step: int
    concludes: tuple[str, ...]  # keys of facts
    withdraws: tuple[str, ...] = ()
    premises: tuple[str, ...] = ()
    holds: tuple[int, ...] = ()  # ids of the tests that had to hold
    fails: tuple[int, ...] = ()  # and of those that had to fail
    score: float = 0.0
    blocked: Literal["test", "conflict", "cycle", "knowledge"] | None = None
    lost_to: int | None = None  # the firing that won the conflict
    barred_by: str | None = None  # the key of the fact that ruled it out


@dataclass(frozen=True, slots=True)
class RuleText:
    id: str
    cites: str
    stage: str
    says: str
    departure: str  # how it differs from the paper, and why
    beyond_paper: bool
    text: str  # the whole file, as it ran


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    method: str  # the function that made it
    started: str  # ISO 8601, UTC, to the microsecond
    version: str
    source: str  # the file's path as given, or "" for data in memory
    fingerprint: str
    rows: int
    settings: dict[str, Any]  # JSON values, by the keywords of `discover`
    finished: bool = False
    ended: str = ""  # why the rules stopped
    tolerance: float = 0.0
    seconds: float = 0.0
    notes: tuple[str, ...] = ()  # caps reached, improper estimates, bad fit, equivalent models
    stability: dict[str, Any] | None = None  # resamples, failed, seed
    inputs: tuple[str, ...] = ()  # the absolute paths of all that it read


@dataclass(frozen=True, slots=True)
class Record:
    run: Run
    variables: tuple[Variable, ...]  # the analysed columns in table order, then the final latents
    edges: tuple[Edge, ...]
    unplaced: tuple[Unplaced, ...]  # columns set aside on reading, and those that fit nowhere
    fit: Fit | None
    facts: tuple[Fact, ...]  # all that any firing mentions; a blocked conclusion is not live
    tests: tuple[Test, ...]
    firings: tuple[Firing, ...]
    rules: tuple[RuleText, ...]
    withdrawn: dict[str, str] = field(default_factory=dict)  # names of withdrawn latents, by id
    covariances: tuple[Covariance, ...] = ()
    factors: dict[str, list[str]] = field(default_factory=dict)  # each broad factor's columns
    latent_correlations: tuple[Correlation, ...] = ()
    residuals: tuple[Correlation, ...] = ()  # the largest: observed less implied correlations
    sampling: Sampling | None = None
    spare: tuple[
        tuple[str, str], ...
    ] = ()  # links to hold at their values, for a proper, single fit
    parameters: tuple[Estimate, ...] = ()  # of a user's model
    objections: tuple[Objection, ...] = ()
    other_fits: dict[str, Fit] = field(default_factory=dict)  # to set beside `fit`, by a label

    def noting(self, *notes: str) -> Record:
        return replace(self, run=replace(self.run, notes=(*self.run.notes, *notes)))


@dataclass(frozen=True, slots=True)
class Link:
    """An edge of the working graph, by the ids of its ends."""

    source: str
    target: str
    kind: str  # edge, arrow or covariance
    rule: str
    fact: str


@dataclass(slots=True)
class Step:
    """What one step changes in the working graph that rules match."""

    facts: list[Fact] = field(default_factory=list)  # never written before
    revived: list[Fact] = field(default_factory=list)  # written, retired, and now live again
    retired: list[str] = field(default_factory=list)  # keys
    unlinked: list[str] = field(default_factory=list)  # keys of those that lose their MEMBER links
    linked: list[Fact] = field(default_factory=list)  # live ones that get them
    variables: list[Variable] = field(default_factory=list)
    recast: list[Variable] = field(default_factory=list)  # written, and now in another role
    tests: list[Test] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # of the variables in those tests
    dropped_variables: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    dropped_links: list[Link] = field(default_factory=list)
