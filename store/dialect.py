"""Rewrites that keep a query's meaning and steer ArcadeDB round three silent faults."""

import re
from itertools import accumulate

from latentry.store.guard import VERSION_PREFIX, mask_quoted

_ALIAS_THEN_MATCH = re.compile(r"\bAS\s+\w+\s+(?=(OPTIONAL\s+)?MATCH\b)", re.I)
_NAMED_RELATIONSHIP = re.compile(r"-\s*\[\s*(\w+)\b(?:(?!\bWHERE\b)[^\[\]*])*(?=\]\s*-)", re.I)
_PATTERN_MAP = re.compile(r"\{\s*\w+\s*:[^{}]*\}(?=\s*(?:\)|\]\s*-|WHERE\b))", re.I)
_COUNTING = re.compile(r"\bCOUNT\s*\{", re.I)


def _end_of_braces(code: str, opening: int) -> int:
    depths = accumulate((char == "{") - (char == "}") for char in code[opening:])
    return next((opening + k + 1 for k, depth in enumerate(depths) if not depth), len(code))


def for_arcadedb(cypher: str) -> str:
    cypher = VERSION_PREFIX.sub("", cypher).strip()  # it has one dialect
    code = mask_quoted(cypher)
    # In MATCH ... UNWIND ... MATCH, it runs both matches before the UNWIND.
    insertions = [(found.end(), "WITH * ") for found in _ALIAS_THEN_MATCH.finditer(code)]
    # It leaves a relationship unbound whose only use is in a pattern's map, as in {key: e.fact}.
    in_maps = set(re.findall(r"\w+", " ".join(_PATTERN_MAP.findall(code))))
    insertions += [
        (found.end(), f" WHERE {found[1]} IS NOT NULL")
        for found in _NAMED_RELATIONSHIP.finditer(code)
        if found[1] in in_maps
    ]
    # Outside a WHERE, it takes `a AND COUNT { ... } = 2` for `a`.
    for found in _COUNTING.finditer(code):
        start, end = found.start(), _end_of_braces(code, found.end() - 1)
        if {code[:start].rstrip()[-1:], code[end:].lstrip()[:1]} & {*"=<>"}:
            insertions += [(start, "toInteger("), (end, ")")]
    for place, text in sorted(insertions, reverse=True):
        cypher = cypher[:place] + text + cypher[place:]
    return cypher
