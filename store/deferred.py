"""Parts of a record that are worked out when they are first read."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self


class Deferrable:
    """For a dataclass with slots. Comparing, copying or storing one reads all its fields."""

    __slots__ = ("_rest",)
    _rest: Callable[[], Mapping[str, Any]] | None

    def deferring(self, rest: Callable[[], Mapping[str, Any]], *fields: str) -> Self:
        """Drop these fields until one is read. `rest` then gives them all, by name."""
        for name in fields:
            delattr(self, name)
        self._rest = rest
        return self

    if not TYPE_CHECKING:  # or any misspelt field would pass

        def __getattr__(self, name: str) -> Any:
            if name in self.__dataclass_fields__ and (rest := self._rest):
                for field, value in rest().items():
                    setattr(self, field, value)
                self._rest = None
            return object.__getattribute__(self, name)
