"""Containers beyond the built-in ones."""

from _collections import _count, _move, _pop, deque  # type: ignore[import-not-found]  # noqa: F401
from typing import Any

_ABSENT = object()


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


class OrderedDict(dict):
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

    def move_to_end(self, key: Any, last: bool = True) -> None:
        if _move(self, key, _ABSENT, last) is _ABSENT:
            raise KeyError(*key) if isinstance(key, tuple) else KeyError(key)

    def popitem(self, last: bool = True) -> Any:
        return _pop(self, last)


class Counter(dict):
    def __init__(self, iterable: Any = None, /, **counts: Any) -> None:
        self.update(iterable, **counts)

    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self.most_common()) if self else ''})"

    def _tally(self, source: Any, sign: int) -> None:
        if isinstance(source, dict):
            for key, count in source.items():
                self[key] = self.get(key, 0) + sign * count
        elif source is not None and sign == 1 and type(self) is Counter:
            _count(self, source)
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
        ranked = sorted(self.items(), key=lambda item: item[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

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


def _field(index: int) -> property:
    return property(lambda record: record[index])


def _listed(names: list[str]) -> str:
    quoted = [repr(name) for name in names]
    if len(quoted) <= 2:
        return " and ".join(quoted)
    return ", ".join(quoted[:-1]) + ", and " + quoted[-1]


def namedtuple(typename: str, field_names: Any, *, defaults: Any = None, module: Any = None) -> Any:
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    fields = tuple(field_names)
    for name in fields:
        if not name.isidentifier():
            raise ValueError(f"Type names and field names must be valid identifiers: {name!r}")
        if name.startswith("_"):
            raise ValueError(f"Field names cannot start with an underscore: {name!r}")
        if fields.count(name) > 1:
            raise ValueError(f"Encountered duplicate field name: {name!r}")
    optional = tuple(defaults or ())
    if len(optional) > len(fields):
        raise TypeError("Got more default values than field names")
    fallbacks = dict(zip(fields[len(fields) - len(optional) :], optional))

    def complete(values: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        rest, callee = fields[len(values) :], f"{typename}.__new__()"
        for name in named:
            if name not in rest:
                fault = "multiple values for" if name in fields else "an unexpected keyword"
                raise TypeError(f"{callee} got {fault} argument {name!r}")
        if len(values) > len(fields):
            most = len(fields) + 1
            takes = f"from {most - len(optional)} to {most}" if optional else most
            given = len(values) + 1
            raise TypeError(f"{callee} takes {takes} positional arguments but {given} were given")
        known = fallbacks | named
        missing = [name for name in rest if name not in known]
        if missing:
            kind = "required positional argument" + "s" * (len(missing) > 1)
            raise TypeError(f"{callee} missing {len(missing)} {kind}: {_listed(missing)}")
        return [*values, *[known[name] for name in rest]]

    def new(cls: Any, /, *values: Any, **named: Any) -> Any:
        is_complete = len(values) == len(fields) and not named
        return tuple.__new__(cls, values if is_complete else complete(values, named))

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

    members: dict[str, Any] = {name: _field(index) for index, name in enumerate(fields)}
    members |= {
        "__module__": module or "__main__",
        "__slots__": (),
        "__match_args__": fields,
        "__new__": new,
        "__repr__": show,
        "_fields": fields,
        "_field_defaults": fallbacks,
        "_make": classmethod(make),
        "_replace": replace,
        "_asdict": lambda self: dict(zip(fields, self)),
    }
    return type(typename, (tuple,), members)
