"""Abstract classes, without a metaclass. The runtime knows one by its `__admits__`."""

from typing import Any

__all__ = ["ABC", "abstractmethod"]

_registered: dict[type, list[type]] = {}


def abstractmethod(funcobj: Any) -> Any:
    funcobj.__isabstractmethod__ = True
    return funcobj


def _admits(cls: Any, other: type) -> bool:
    """Whether a class that does not derive from `cls` counts as if it did."""
    verdict = cls.__subclasshook__(other)
    if verdict is not NotImplemented:
        return verdict
    for base, members in _registered.items():
        if cls in base.__mro__ and any(issubclass(other, member) for member in members):
            return True
    return False


class ABC:
    __slots__ = ()
    __admits__ = _admits

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        return NotImplemented

    @classmethod
    def register(cls, subclass: type) -> type:
        _registered.setdefault(cls, []).append(subclass)
        return subclass
