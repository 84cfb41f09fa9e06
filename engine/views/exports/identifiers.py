"""Stand-in names, for formats that cannot quote a name."""

import re
from collections.abc import Sequence

_VALID = re.compile(r"[A-Za-z][A-Za-z0-9._]*")
# R's own words, and one that lavaan mistakes for a modifier.
_RESERVED_IN_R = frozenset(
    "if else repeat while function for in next break TRUE FALSE NULL Inf NaN"  # noqa: SIM905
    " NA efa NA_integer_ NA_real_ NA_character_ NA_complex_".split()
)


def identifiers(names: Sequence[str]) -> dict[str, str]:
    """Distinct ASCII names that R accepts, spelt as its `make.names` would where that is clear."""
    kept = {name for name in names if _VALID.fullmatch(name) and name not in _RESERVED_IN_R}
    taken, found = kept | _RESERVED_IN_R, {}
    for position, name in enumerate(names, 1):
        new = name
        if name not in kept:
            new = re.sub(r"[^A-Za-z0-9._]", ".", name) if re.search("[A-Za-z0-9]", name) else ""
            new = new if _VALID.fullmatch(new) else f"X{new or position}"
            while new in taken:
                new += "."
            taken.add(new)
        found[name] = new
    return found
