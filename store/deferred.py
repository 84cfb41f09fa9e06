"""Parts of a record that are worked out when they are first read."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self


class Deferrable:
    """For a dataclass with slots. Comparing, copying or storing one reads all its fields."""

    __slots__ = ("_rest",)
    _rest: Callable[[], Mapping[str, Any]] | None

    @classmethod
    def deferring(cls, rest: Callable[[], Mapping[str, Any]], **known: Any) -> Self:
        """`rest` gives the other fields, by name."""
        made = object.__new__(cls)
        made._fill(known)
        made._rest = rest
        return made

    def _fill(self, fields: Mapping[str, Any]) -> None:
        for name, value in fields.items():
            setattr(self, name, value)

    if not TYPE_CHECKING:  # or any misspelt field would pass

        def __getattr__(self, name: str) -> Any:
            if name in self.__dataclass_fields__ and (rest := self._rest):
                self._fill(rest())
                self._rest = None
            return object.__getattribute__(self, name)
