"""Classes whose methods follow from their annotations, which the compiler lists in `__annotated__`."""

from _collections import (  # type: ignore[import-not-found]
    _compare_fields,
    _fields,
    _hash_fields,
    _store_fields,
)
from collections import _refuse_call  # type: ignore[attr-defined]
from copy import deepcopy
from typing import Any

__all__ = [
    "MISSING",
    "FrozenInstanceError",
    "asdict",
    "astuple",
    "dataclass",
    "field",
    "fields",
    "is_dataclass",
    "replace",
]

MISSING: Any = object()


class FrozenInstanceError(AttributeError):
    pass


class Field:
    def __init__(
        self,
        *,
        default: Any = MISSING,
        default_factory: Any = MISSING,
        init: bool = True,
        repr: bool = True,
        hash: bool | None = None,
        compare: bool = True,
        metadata: Any = None,
        kw_only: Any = MISSING,
    ) -> None:
        if default is not MISSING and default_factory is not MISSING:
            raise ValueError("cannot specify both default and default_factory")
        self.name, self.default, self.default_factory = "", default, default_factory
        self.init, self.repr, self.hash, self.compare = init, repr, hash, compare
        self.metadata, self.kw_only = metadata or {}, kw_only
        self._is_optional = default is not MISSING or default_factory is not MISSING

    @property
    def type(self) -> Any:
        raise NotImplementedError("the type of a field is not supported")


field = Field


def _collect(cls: Any, kw_only: bool) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for base in reversed(cls.__mro__[1:]):
        found.update(getattr(base, "__dataclass_fields__", {}))
    for name, annotation in vars(cls).get("__annotated__", ()):
        if annotation.strip("'\"").removeprefix("typing.").partition("[")[0] == "ClassVar":
            continue
        given = MISSING if name in getattr(cls, "__slots__", ()) else getattr(cls, name, MISSING)
        it = found[name] = given if isinstance(given, Field) else Field(default=given)
        it.name, it.kw_only = name, kw_only if it.kw_only is MISSING else it.kw_only
        if type(it.default).__hash__ is None:
            advice = "is not allowed: use default_factory"
            raise ValueError(f"mutable default {type(it.default)} for field {name} {advice}")
        if it is given and it.default is MISSING:
            delattr(cls, name)
        elif it is given:
            setattr(cls, name, it.default)
    return found


def _initializer(cls: Any, every: list[Field], frozen: bool) -> Any:
    stored = [it for it in every if it.init or it._is_optional]
    names = [it.name for it in stored]
    positional = [it for it in every if it.init and not it.kw_only]
    for before, it in zip(positional, positional[1:]):  # noqa: RUF007
        if before._is_optional and not it._is_optional:
            raise TypeError(f"non-default argument {it.name!r} follows default argument")
    places = [(it, positional.index(it) if it in positional else len(every)) for it in stored]
    usual, has_sequel = len(names) if positional == stored else -1, hasattr(cls, "__post_init__")
    targets = _fields(*names)

    def refuse(count: int, named: Any) -> None:
        keywords = [it.name for it in every if it.init and it.kw_only]
        optional = [it.name for it in every if it._is_optional]
        callee, in_order = f"{cls.__qualname__}.__init__()", [it.name for it in positional]
        _refuse_call(callee, in_order, keywords, optional, count, named)

    def bind(args: Any, named: Any) -> list[Any]:
        values, unused = [], len(named)
        for it, place in places:
            if place < len(args):
                values.append(args[place])
            elif named and it.init and it.name in named:
                values.append(named[it.name])
                unused -= 1
            elif it._is_optional:
                values.append(it.default_factory() if it.default is MISSING else it.default)
        if unused or len(values) < len(places) or len(args) > len(positional):
            refuse(len(args), named)
        return values

    def __init__(self: Any, /, *args: Any, **named: Any) -> None:
        _store_fields(targets, self, args if len(args) == usual and not named else bind(args, named), frozen)
        if has_sequel:
            self.__post_init__()

    return __init__


def _describer(names: list[str]) -> Any:
    showing: set[int] = set()

    def __repr__(self: Any) -> str:
        if id(self) in showing:
            return "..."
        showing.add(id(self))
        try:
            parts = [f"{name}={getattr(self, name)!r}" for name in names]
        finally:
            showing.remove(id(self))
        return f"{type(self).__qualname__}({', '.join(parts)})"

    return __repr__


def _comparison(key: Any, name: str) -> Any:
    number = ("lt", "le", "eq", "ne", "gt", "ge").index(name)

    def compare(self: Any, other: Any) -> Any:
        return _compare_fields(key, self, other, number) if type(self) is type(other) else NotImplemented

    return compare


def _freeze(cls: Any, names: Any) -> None:
    def check(self: Any, name: str, verb: str) -> Any:
        if type(self) is cls or name in names:
            raise FrozenInstanceError(f"cannot {verb} field {name!r}")
        return super(cls, self)

    cls.__setattr__ = lambda self, name, value: check(self, name, "assign to").__setattr__(name, value)
    cls.__delattr__ = lambda self, name: check(self, name, "delete").__delattr__(name)


def _with_slots(cls: Any, names: Any) -> Any:
    members = {name: value for name, value in vars(cls).items() if name not in names}
    inherited = [name for base in cls.__mro__[1:] for name in getattr(base, "__slots__", ())]
    members["__slots__"] = tuple([name for name in names if name not in inherited])
    return type(cls.__name__, cls.__bases__, members | {"__qualname__": cls.__qualname__})


def dataclass(
    cls: Any = None,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    unsafe_hash: bool = False,
    frozen: bool = False,
    match_args: bool = True,
    kw_only: bool = False,
    slots: bool = False,
) -> Any:
    def process(cls: Any) -> Any:
        found = cls.__dataclass_fields__ = _collect(cls, kw_only)
        every, own, members = list(found.values()), dict(vars(cls)), {}
        key = _fields(*[it.name for it in every if it.compare])
        if init:
            members["__init__"] = _initializer(cls, every, bool(frozen))
        if repr:
            members["__repr__"] = _describer([it.name for it in every if it.repr])
        if match_args:
            members["__match_args__"] = tuple([it.name for it in every if it.init and not it.kw_only])
        for name in ["eq"] * eq + ["lt", "le", "gt", "ge"] * order:
            members[f"__{name}__"] = _comparison(key, name)
        for name, member in members.items():
            if name not in own:
                setattr(cls, name, member)
        if (eq or unsafe_hash) and own.get("__hash__") is None:
            hashed = _fields(*[it.name for it in every if (it.compare if it.hash is None else it.hash)])
            cls.__hash__ = (lambda self: _hash_fields(hashed, self)) if frozen or unsafe_hash else None
        made = _with_slots(cls, found) if slots else cls
        if frozen:
            _freeze(made, found)
        return made

    return process if cls is None else process(cls)


def is_dataclass(obj: Any) -> bool:
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")


def fields(class_or_instance: Any) -> tuple[Field, ...]:
    if not is_dataclass(class_or_instance):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple(class_or_instance.__dataclass_fields__.values())


def _convert(value: Any, make: Any) -> Any:
    """A deep copy, in which `make` is given the names and the values of each dataclass."""
    kind: Any = type(value)
    if is_dataclass(kind):
        return make([(it.name, _convert(getattr(value, it.name), make)) for it in fields(value)])
    if isinstance(value, (list, tuple)):
        return getattr(kind, "_make", kind)([_convert(item, make) for item in value])
    if isinstance(value, dict):
        return kind((_convert(key, make), _convert(item, make)) for key, item in value.items())
    return deepcopy(value)


def asdict(obj: Any, *, dict_factory: Any = dict) -> Any:
    if not is_dataclass(type(obj)):
        raise TypeError("asdict() should be called on dataclass instances")
    return _convert(obj, dict_factory)


def astuple(obj: Any, *, tuple_factory: Any = tuple) -> Any:
    if not is_dataclass(type(obj)):
        raise TypeError("astuple() should be called on dataclass instances")
    return _convert(obj, lambda pairs: tuple_factory([value for _, value in pairs]))


def replace(obj: Any, /, **changes: Any) -> Any:
    kept = {it.name: getattr(obj, it.name) for it in fields(obj) if it.init}
    return type(obj)(**kept | changes)
