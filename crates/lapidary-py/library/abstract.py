"""`collections.abc`: what containers have in common."""

from _collections import deque  # type: ignore[import-not-found]
from abc import ABC, abstractmethod
from array import array
from typing import Any

_ABSENT: Any = object()
_Alias: Any = type(list[int])


class _Protocol(ABC):
    """What has a class's own `__methods__`, or derives from its `__natives__`, counts as one of it."""

    __slots__ = ()

    def __class_getitem__(cls, arguments: Any) -> Any:
        return _Alias(cls, arguments)

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        def has(name: str) -> bool:
            found = [vars(base)[name] for base in other.__mro__ if name in vars(base)]
            return bool(found) and found[0] is not None

        names, natives = vars(cls).get("__methods__"), vars(cls).get("__natives__", ())
        fits = all(has(name) for name in names) if names else issubclass(other, natives)
        return fits or NotImplemented


@abstractmethod  # type: ignore[misc]
def _required(*arguments: Any) -> Any:
    raise NotImplementedError


class Callable(_Protocol):
    __slots__ = ()
    __methods__: Any = ("__call__",)
    __call__ = _required


class Hashable(_Protocol):
    __slots__ = ()
    __methods__: Any = ("__hash__",)
    __hash__ = _required


class Sized(_Protocol):
    __slots__ = ()
    __methods__: Any = ("__len__",)
    __len__ = _required


class Container(_Protocol):
    __slots__ = ()
    __methods__: Any = ("__contains__",)
    __contains__ = _required


class Iterable(_Protocol):
    __slots__ = ()
    __methods__: Any = ("__iter__",)
    __iter__ = _required


class Iterator(Iterable):
    __slots__ = ()
    __methods__: Any = ("__iter__", "__next__")
    __next__ = _required

    def __iter__(self) -> Any:
        return self


class Generator(Iterator):
    __slots__ = ()
    __methods__: Any = ("__iter__", "__next__", "send", "throw", "close")


class Collection(Sized, Iterable, Container):
    __slots__ = ()
    __methods__: Any = ("__len__", "__iter__", "__contains__")


class Sequence(Collection):
    __slots__ = ()
    __natives__: Any = (list, tuple, str, bytes, bytearray, range, deque, array)
    __getitem__ = _required

    def __iter__(self) -> Any:
        position = 0
        while True:
            try:
                item = self[position]
            except IndexError:
                return
            yield item
            position += 1

    def __reversed__(self) -> Any:
        return (self[position] for position in reversed(range(len(self))))

    def __contains__(self, value: Any) -> bool:
        return any(item is value or item == value for item in self)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        for position in range(len(self))[start:stop]:
            if (item := self[position]) is value or item == value:
                return position
        raise ValueError

    def count(self, value: Any) -> int:
        return sum(1 for item in self if item is value or item == value)


class MutableSequence(Sequence):
    __slots__ = ()
    __natives__: Any = (list, bytearray, deque, array)
    __setitem__ = __delitem__ = insert = _required

    def append(self, value: Any) -> None:
        self.insert(len(self), value)

    def extend(self, values: Any) -> None:
        for value in list(values) if values is self else values:
            self.append(value)

    def __iadd__(self, values: Any) -> Any:
        self.extend(values)
        return self

    def pop(self, index: int = -1) -> Any:
        item = self[index]
        del self[index]
        return item

    def remove(self, value: Any) -> None:
        del self[self.index(value)]

    def clear(self) -> None:
        while len(self):
            self.pop()

    def reverse(self) -> None:
        last = len(self) - 1
        for low in range((last + 1) // 2):
            self[low], self[last - low] = self[last - low], self[low]


class Set(Collection):
    __slots__ = ()
    __natives__: Any = (set, frozenset, type({}.keys()), type({}.items()))

    @classmethod
    def _from_iterable(cls: Any, items: Any) -> Any:
        return cls(items)

    def __le__(self, other: Any) -> Any:
        return all(item in other for item in self) if isinstance(other, Set) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return all(item in self for item in other) if isinstance(other, Set) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self <= other and len(self) < len(other)

    def __gt__(self, other: Any) -> Any:
        return self >= other and len(self) > len(other)

    def __eq__(self, other: object) -> Any:
        return len(self) == len(other) and self <= other if isinstance(other, Set) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self._from_iterable(item for item in other if item in self)

    def __or__(self, other: Any) -> Any:
        return self._from_iterable(item for side in (self, other) for item in side)

    def __sub__(self, other: Any) -> Any:
        taken = other if isinstance(other, Set) else self._from_iterable(other)
        return self._from_iterable(item for item in self if item not in taken)

    def __rsub__(self, other: Any) -> Any:
        return self._from_iterable(item for item in other if item not in self)

    def __xor__(self, other: Any) -> Any:
        theirs = other if isinstance(other, Set) else self._from_iterable(other)
        return (self - theirs) | (theirs - self)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def isdisjoint(self, other: Any) -> bool:
        return not any(item in self for item in other)


class _View(Collection):
    def __init__(self, mapping: Any) -> None:
        self._mapping = mapping

    def __len__(self) -> int:
        return len(self._mapping)

    def __contains__(self, value: Any) -> bool:
        return any(item is value or item == value for item in self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._mapping!r})"

    @classmethod
    def _from_iterable(cls, items: Any) -> Any:
        return set(items)


class KeysView(_View, Set):
    __natives__: Any = type({}.keys())

    def __iter__(self) -> Any:
        return iter(self._mapping)

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping


class ItemsView(_View, Set):
    __natives__: Any = type({}.items())

    def __iter__(self) -> Any:
        return ((key, self._mapping[key]) for key in self._mapping)


class ValuesView(_View):
    __natives__: Any = type({}.values())

    def __iter__(self) -> Any:
        return (self._mapping[key] for key in self._mapping)


class Mapping(Collection):
    __slots__ = ()
    __natives__: Any = (dict, type(vars(object)))
    __getitem__ = _required
    __reversed__ = None

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Any) -> bool:
        return Mapping.get(self, key, _ABSENT) is not _ABSENT

    def keys(self) -> Any:
        return KeysView(self)

    def items(self) -> Any:
        return ItemsView(self)

    def values(self) -> Any:
        return ValuesView(self)

    def __eq__(self, other: object) -> Any:
        return dict(self.items()) == dict(other.items()) if isinstance(other, Mapping) else NotImplemented


class MutableMapping(Mapping):
    __slots__ = ()
    __natives__: Any = dict
    __setitem__ = __delitem__ = _required

    def pop(self, key: Any, default: Any = _ABSENT) -> Any:
        try:
            value = self[key]
        except KeyError:
            if default is _ABSENT:
                raise
            return default
        del self[key]
        return value

    def popitem(self) -> Any:
        for key in self:
            return key, MutableMapping.pop(self, key)
        raise KeyError

    def clear(self) -> None:
        while len(self):
            self.popitem()

    def update(self, other: Any = (), /, **items: Any) -> None:
        if hasattr(other, "keys"):
            other = [(key, other[key]) for key in other.keys()]  # noqa: SIM118
        for key, value in (*other, *items.items()):
            self[key] = value

    def setdefault(self, key: Any, default: Any = None) -> Any:
        value = Mapping.get(self, key, _ABSENT)
        if value is _ABSENT:
            value = self[key] = default
        return value
