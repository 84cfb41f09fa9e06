"""The store's format: its version, labels, relationship types and indexes. See docs/schema.md."""

from latentry.errors import StoreError

FORMAT = 2

# Every node that we write has this property, which tells it from others' under the same labels.
MARK = "latentry"

# In the order of deletion: ArcadeDB is slow to take relationships off a rule one by one.
RUN_CONTENTS = ("Rule", "Variable", "Firing", "Test", "Fact", "Unplaced")

INDEXES = (
    ("Variable", ("run",)),
    ("Variable", ("run", "id")),
    ("Measured", ("run",)),
    ("Measured", ("run", "id")),
    ("Latent", ("run",)),
    ("Latent", ("run", "id")),
    ("Fact", ("run", "key")),
    ("Fact", ("run", "kind", "live")),
    ("Firing", ("run", "position")),
    ("Test", ("run", "position")),
    ("Rule", ("run",)),
    ("Unplaced", ("run",)),
)


def check_format(found: object, store: str) -> int:
    if not isinstance(found, int):
        raise StoreError(f"the store at {store} has no readable format version")
    if found > FORMAT:
        raise StoreError(
            f"the store at {store} has the newer format {found}, and this release reads up to "
            f"format {FORMAT}: upgrade latentry"
        )
    return found
