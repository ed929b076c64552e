"""Containers beyond the built-in ones."""

import _collections  # type: ignore[import-not-found]
from _collections import deque
from collections.abc import MutableMapping
from heapq import nlargest
from typing import Any

__all__ = ["ChainMap", "Counter", "OrderedDict", "UserDict", "defaultdict", "deque", "namedtuple"]


class defaultdict(dict):
    __slots__ = ("default_factory",)

    def __init__(self, default_factory: Any = None, /, *args: Any, **items: Any) -> None:
        if default_factory is not None and not callable(default_factory):
            raise TypeError("first argument must be callable or None")
        self.default_factory = default_factory
        if args or items:
            dict.__init__(self, *args, **items)

    def __missing__(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.default_factory!r}, {dict.__repr__(self)})"

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return type(self)(self.default_factory, dict.__or__(self, other))

    def __ror__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return type(self)(self.default_factory, dict.__or__(other, self))

    def copy(self) -> Any:
        return type(self)(self.default_factory, self)


def _pairs(source: Any) -> Any:
    if hasattr(source, "keys"):
        return [(key, source[key]) for key in source.keys()]  # noqa: SIM118
    return source


def _assign(mapping: Any, source: Any = (), /, **items: Any) -> None:
    """`update`, through a subclass's `__setitem__`."""
    for key, value in _pairs(source):
        mapping[key] = value
    for key, value in items.items():
        mapping[key] = value


class OrderedDict(dict):
    __init__ = _assign
    update = _assign
    move_to_end = _collections.move_to_end
    popitem = _collections.popitem

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key in self:
            return self[key]
        self[key] = default
        return default

    def __ior__(self, other: Any) -> Any:
        _assign(self, other)
        return self

    def __eq__(self, other: object) -> Any:
        same = dict.__eq__(self, other)
        return same and list(self) == list(other) if isinstance(other, OrderedDict) else same

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __or__(self, other: Any) -> Any:
        return type(self)(dict.__or__(self, other)) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return type(self)(dict.__or__(other, self)) if isinstance(other, dict) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.items()) if self else ''})"

    def copy(self) -> Any:
        return type(self)(self)


class Counter(dict):
    def __init__(self, iterable: Any = None, /, **counts: Any) -> None:
        self.update(iterable, **counts)

    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __repr__(self) -> str:
        try:
            counts = dict(self.most_common())
        except TypeError:
            counts = dict(self)
        return f"{type(self).__name__}({counts or ''})"

    @classmethod
    def fromkeys(cls, iterable: Any, v: Any = None) -> Any:  # type: ignore[override]
        raise NotImplementedError("Counter.fromkeys() is undefined.  Use Counter(iterable) instead.")

    def _tally(self, source: Any, sign: int) -> None:
        if isinstance(source, dict):
            for key, count in source.items():
                self[key] = self.get(key, 0) + sign * count
        elif source is not None and sign == 1 and type(self) is Counter:
            _collections._count(self, source)
        elif source is not None:
            for key in source:
                self[key] = self.get(key, 0) + sign

    def update(self, iterable: Any = None, /, **counts: Any) -> None:  # type: ignore[override]
        if isinstance(iterable, dict) and not self:
            dict.update(self, iterable)
        else:
            self._tally(iterable, 1)
        if counts:
            self._tally(counts, 1)

    def subtract(self, iterable: Any = None, /, **counts: Any) -> None:
        self._tally(iterable, -1)
        self._tally(counts, -1)

    def most_common(self, n: int | None = None) -> list[Any]:
        if n is None:
            return sorted(self.items(), key=lambda item: item[1], reverse=True)
        return nlargest(n, self.items(), lambda item: item[1])

    def elements(self) -> Any:
        return (key for key, count in self.items() for _ in range(count))

    def total(self) -> Any:
        return sum(self.values())

    def copy(self) -> Any:
        return type(self)(self)

    def _combine(self, other: Any, combine: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        counts = [(key, combine(self[key], other[key])) for key in {**self, **other}]
        return Counter({key: count for key, count in counts if count > 0})

    def _become(self, other: Any, combine: Any) -> Any:
        combined = self._combine(Counter(other), combine)
        self.clear()
        dict.update(self, combined)
        return self

    def _always(self, other: Any, holds: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(holds(self[key], other[key]) for key in {**self, **other})

    def __add__(self, other: Any) -> Any:
        return self._combine(other, _add)

    def __sub__(self, other: Any) -> Any:
        return self._combine(other, _subtract)

    def __or__(self, other: Any) -> Any:
        return self._combine(other, max)

    def __and__(self, other: Any) -> Any:
        return self._combine(other, min)

    def __iadd__(self, other: Any) -> Any:
        return self._become(other, _add)

    def __isub__(self, other: Any) -> Any:
        return self._become(other, _subtract)

    def __ior__(self, other: Any) -> Any:
        return self._become(other, max)

    def __iand__(self, other: Any) -> Any:
        return self._become(other, min)

    def __pos__(self) -> Any:
        return self + Counter()

    def __neg__(self) -> Any:
        return Counter() - self

    def __eq__(self, other: object) -> Any:
        return self._always(other, lambda a, b: a == b)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __le__(self, other: Any) -> Any:
        return self._always(other, lambda a, b: a <= b)

    def __lt__(self, other: Any) -> Any:
        return self <= other and self != other


def _add(a: Any, b: Any) -> Any:
    return a + b


def _subtract(a: Any, b: Any) -> Any:
    return a - b


class UserDict(MutableMapping):
    def __init__(self, dict: Any = None, /, **items: Any) -> None:
        self.data: Any = {}
        self.update(dict or (), **items)

    def __getitem__(self, key: Any) -> Any:
        if key not in self.data and hasattr(type(self), "__missing__"):
            return self.__missing__(key)  # type: ignore[attr-defined]
        return self.data[key]

    def __setitem__(self, key: Any, item: Any) -> None:
        self.data[key] = item

    def __delitem__(self, key: Any) -> None:
        del self.data[key]

    def __contains__(self, key: Any) -> bool:
        return key in self.data

    def __iter__(self) -> Any:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return repr(self.data)

    def __or__(self, other: Any) -> Any:
        return type(self)({**self.data, **other})

    def __ior__(self, other: Any) -> Any:
        self.data.update(other)
        return self

    def __copy__(self) -> Any:
        made = object.__new__(type(self))
        made.__dict__.update(self.__dict__, data=self.data.copy())
        return made

    copy = __copy__


class ChainMap(MutableMapping):
    def __init__(self, *maps: Any) -> None:
        self.maps: Any = list(maps or [{}])

    def __missing__(self, key: Any) -> Any:
        raise KeyError(key)

    def __getitem__(self, key: Any) -> Any:
        for mapping in self.maps:
            if type(mapping) is not dict or key in mapping:
                try:
                    return mapping[key]
                except KeyError:
                    continue
        return self.__missing__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __contains__(self, key: Any) -> bool:
        return any(key in mapping for mapping in self.maps)

    def __iter__(self) -> Any:
        return iter({key: None for mapping in reversed(self.maps) for key in mapping})

    def __len__(self) -> int:
        return len({key for mapping in self.maps for key in mapping})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.maps))})"

    def __copy__(self) -> Any:
        return type(self)(self.maps[0].copy(), *self.maps[1:])

    copy = __copy__

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def pop(self, key: Any, *default: Any) -> Any:  # type: ignore[override]
        if not default and key not in self.maps[0]:
            raise KeyError(f"Key not found in the first mapping: {key!r}")
        return self.maps[0].pop(key, *default)

    def popitem(self) -> Any:
        return self.maps[0].popitem()

    def clear(self) -> None:
        self.maps[0].clear()

    def new_child(self, m: Any = None, **items: Any) -> Any:
        first = {} if m is None else m
        first.update(items)
        return type(self)(first, *self.maps)

    @property
    def parents(self) -> Any:
        return type(self)(*self.maps[1:])


_KEYWORDS = (
    " False None True and as assert async await break class continue def del elif else except"
    " finally for from global if import in is lambda nonlocal not or pass raise return try while"
    " with yield "
)


def _fault(name: str, earlier: list[str]) -> str | None:
    if not name.isidentifier():
        return "Type names and field names must be valid identifiers"
    if f" {name} " in _KEYWORDS:
        return "Type names and field names cannot be a keyword"
    if name.startswith("_"):
        return "Field names cannot start with an underscore"
    return "Encountered duplicate field name" if name in earlier else None


def _listed(names: list[str]) -> str:
    quoted = [repr(name) for name in names]
    if len(quoted) <= 2:
        return " and ".join(quoted)
    return ", ".join(quoted[:-1]) + ", and " + quoted[-1]


def _refuse_call(
    callee: str, positional: Any, keywords: Any, optional: Any, count: int, named: Any
) -> None:
    """Says what is wrong with a call of a method, which has `count` positional arguments."""
    for name in named:
        if name not in positional[count:] and name not in keywords:
            fault = "multiple values for" if name in positional else "an unexpected keyword"
            raise TypeError(f"{callee} got {fault} argument {name!r}")
    if count > len(positional):
        least, most = sum(name not in optional for name in positional) + 1, len(positional) + 1
        takes = f"from {least} to {most}" if least < most else most
        plural = "s" * (most > 1)
        raise TypeError(f"{callee} takes {takes} positional argument{plural} but {count + 1} were given")
    for kind, names in (("positional", positional[count:]), ("keyword-only", keywords)):
        if missing := [name for name in names if name not in named and name not in optional]:
            what = f"required {kind} argument" + "s" * (len(missing) > 1)
            raise TypeError(f"{callee} missing {len(missing)} {what}: {_listed(missing)}")


def namedtuple(
    typename: str, field_names: Any, *, rename: bool = False, defaults: Any = None, module: Any = None
) -> Any:
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    names: list[str] = []
    for name in map(str, field_names):
        fault = _fault(name, names)
        if fault and not rename:
            raise ValueError(f"{fault}: {name!r}")
        names.append(f"_{len(names)}" if fault else name)
    fields = tuple(names)
    optional = tuple(defaults or ())
    if len(optional) > len(fields):
        raise TypeError("Got more default values than field names")
    fallbacks = dict(zip(fields[len(fields) - len(optional) :], optional))

    def refuse(count: int, named: dict[str, Any]) -> None:
        _refuse_call(f"{typename}.__new__()", fields, (), fallbacks, count, named)

    def make(cls: Any, iterable: Any) -> Any:
        record = tuple.__new__(cls, iterable)
        if len(record) != len(fields):
            raise TypeError(f"Expected {len(fields)} arguments, got {len(record)}")
        return record

    def replace(self: Any, /, **changes: Any) -> Any:
        record = make(type(self), [changes.pop(name, old) for name, old in zip(fields, self)])
        if changes:
            raise ValueError(f"Got unexpected field names: {list(changes)!r}")
        return record

    def show(self: Any) -> str:
        parts = [f"{name}={value!r}" for name, value in zip(fields, self)]
        return f"{type(self).__name__}({', '.join(parts)})"

    members = {
        "__doc__": typename + repr(fields).replace("'", ""),
        "__module__": module or "__main__",
        "__slots__": (),
        "__match_args__": fields,
        "__new__": _collections._new_record,
        "_refuse": refuse,
        "__repr__": show,
        "_fields": fields,
        "_field_defaults": fallbacks,
        "_make": classmethod(make),
        "_replace": replace,
        "_asdict": lambda self: dict(zip(fields, self)),
    }
    made = type(typename, (tuple,), members)
    _collections._name_items(made, fields)
    return made
