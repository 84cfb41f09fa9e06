"""The errors that latentry raises on purpose. Each message is one line that names the cause."""


class LatentryError(Exception):
    """The base of every error that a user can act on."""


class InputError(LatentryError, ValueError):
    """A table, a setting or a name that cannot be used."""


class RuleError(LatentryError):
    """A rule file that cannot be loaded or run."""


class StoreError(LatentryError):
    """A store that cannot be opened, read or written."""


class QueryError(StoreError):
    """A Cypher query that is invalid, refused or out of time."""
