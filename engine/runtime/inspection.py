"""Read off a rule's query what it returns and asks for, so that slips are caught before it runs."""

import re
from collections.abc import Iterator

from latentry.store.guard import check_read_only, mask_quoted

WORD = r"""['"]([\w-]+)['"]"""


class Outline:
    """Only what is written as a literal can be seen. The engine checks the rest, row by row."""

    def __init__(self, query: str) -> None:
        self._text = check_read_only(query)
        self._code = mask_quoted(self._text)

    def _level(self, start: int) -> str:
        """The code from `start` to the bracket that closes it, with inner brackets blanked."""
        depth, kept = 0, []
        for character in self._code[start:]:
            if (depth := depth + (character in "([{") - (character in ")]}")) < 0:
                break
            kept.append(" " if depth else character)
        return "".join(kept)

    @property
    def parameters(self) -> set[str]:
        return set(re.findall(r"\$(\w+)", self._code))

    @property
    def columns(self) -> dict[str, str]:
        """The text of each column of the last RETURN, by its name."""
        code = self._level(0)
        clause = re.match(
            r".*\bRETURN\b(.*?)(\b(ORDER\s+BY|SKIP|LIMIT)\b.*)?$", code, re.DOTALL | re.IGNORECASE
        )
        items = re.compile(r"[^,]+").finditer(code, *clause.span(1)) if clause else ()
        texts = (self._text[item.start() : item.end()] for item in items)
        return {text.split()[-1].strip("`"): text for text in texts if text.strip()}

    @property
    def kinds(self) -> list[str]:
        """The kinds of fact that it matches, and those that open a column of terms."""
        found = re.findall(rf"(?:\bkind\s*:|\.kind\s*=)\s*{WORD}", self._text)
        for name, text in self.columns.items():
            if name in ("conclude", "withdraw", "premises"):
                found += re.findall(rf"\[\s*\[\s*{WORD}", text)
        return found

    @property
    def levels(self) -> list[str]:
        return re.findall(rf"\blevel\s*:\s*{WORD}", self._text)

    @property
    def tests(self) -> Iterator[tuple[str, set[str]]]:
        """Each test, with the roles that it is given."""
        for brace in re.finditer(r"\{", self._code):
            keys = re.finditer(r"(?:^|,)\s*(\w+)\s*:", self._level(brace.end()))
            values = {key[1]: self._text[brace.end() + key.end() :] for key in keys}
            if kind := re.match(rf"\s*{WORD}", values.pop("test", "")):
                yield kind[1], set(values)
