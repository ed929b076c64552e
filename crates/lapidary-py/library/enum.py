"""Enumerations, apart from flags. Theirs is the only metaclass that the runtime allows."""

from typing import Any

__all__ = ["Enum", "EnumMeta", "EnumType", "IntEnum", "StrEnum", "auto", "unique"]

# The compiler refuses a class that names `type` as its base.
_Type: Any = type
_HOOKS = ("_generate_next_value_", "_ignore_", "_missing_", "_order_")


class auto:
    def __repr__(self) -> str:
        return "auto(_auto_null)"


def _is_member(cls: Any, name: str, value: Any) -> bool:
    if name.startswith(f"_{cls.__name__}__") or (len(name) > 4 and name[:2] == name[-2:] == "__"):
        return False
    if len(name) > 2 and name[0] == name[-1] == "_" and "_" not in (name[1], name[-2]):
        if name not in _HOOKS:
            raise ValueError(f"_sunder_ names, such as {name!r}, are reserved for future Enum use")
        return False
    hooks = ("__get__", "__set__", "__delete__")
    return type(value) is type(len) or not any(hasattr(value, hook) for hook in hooks)


def _names(given: Any) -> Any:
    return given.replace(",", " ").split() if isinstance(given, str) else given


def _data_type(cls: Any) -> Any:
    """The ancestor that is no enumeration and that makes the members."""
    others = [base for base in cls.__mro__ if not isinstance(base, EnumType)]
    makers = [base for base in others if "__new__" in vars(base) or "__dataclass_fields__" in vars(base)]
    return object if makers[0] is object else next(base for base in others if issubclass(base, makers[0]))


def _make(cls: Any, name: str, value: Any, kind: Any) -> Any:
    args = value if isinstance(value, tuple) and kind is not tuple else (value,)
    new = object.__new__ if cls.__new__ is Enum.__new__ else cls.__new__
    member: Any = new(cls) if new is object.__new__ else new(cls, *args)
    if not hasattr(member, "_value_"):
        member._value_ = value if kind is object else kind(*args)
    member._name_ = name
    _publish(member, "name", name)
    _publish(member, "value", member._value_)
    if cls.__init__ is not object.__init__:
        member.__init__(*args)
        _publish(member, "value", member._value_)
    return member


def _publish(member: Any, name: str, value: Any) -> None:
    if not hasattr(getattr(type(member), name, None), "__get__"):
        object.__setattr__(member, name, value)


def _find(cls: Any, value: Any) -> Any:
    try:
        return cls._value2member_map_.get(value)
    except TypeError:
        return next((it for it in cls._members_ if it._value_ == value), None)


def _add(cls: Any, name: str, member: Any) -> None:
    known = _find(cls, member._value_)
    if known is None:
        known = member
        cls._members_.append(member)
        cls._member_names_.append(name)
        try:
            cls._value2member_map_[member._value_] = member
        except TypeError:
            pass
    setattr(cls, name, known)
    cls._member_map_[name] = known


class EnumType(_Type):
    __slots__ = ()
    __governs__ = True
    _members_: list[Any]
    _member_names_: list[str]
    _value2member_map_: dict[Any, Any]

    def __init__(cls: Any) -> None:
        for base in cls.__mro__[1:]:
            if isinstance(base, EnumType) and len(base) > 0:
                raise TypeError(f"{cls!r} cannot extend {base!r}")
        own, kind = dict(vars(cls)), _data_type(cls)
        type.__setattr__(cls, "_member_map_", {})
        cls._members_, cls._member_names_, cls._value2member_map_ = [], [], {}
        first = next((base for base in cls.__bases__ if isinstance(base, EnumType)), cls)
        for name in ("__repr__", "__str__", "__format__"):
            if name not in own and getattr(cls, name) in (getattr(kind, name), getattr(object, name)):
                setattr(cls, name, getattr(first, name))
        earlier: list[Any] = []
        for name, value in own.items():
            if name in _names(own.get("_ignore_", ())):
                delattr(cls, name)
            elif _is_member(cls, name, value):
                parts = list(value) if type(value) is tuple else [value]
                for at, part in enumerate(parts):
                    if isinstance(part, auto):
                        parts[at] = cls._generate_next_value_(name, 1, len(cls._member_map_), earlier[:])
                earlier.append(tuple(parts) if type(value) is tuple else parts[0])
                _add(cls, name, _make(cls, name, earlier[-1], kind))
        if list(_names(own.get("_order_", cls._member_names_))) != cls._member_names_:
            raise TypeError("member order does not match _order_")

    def __call__(cls: Any, value: Any, names: Any = None, *, start: int = 1) -> Any:
        if names is not None:
            return _define(cls, value, _names(names), start)
        found = value if type(value) is cls else _find(cls, value)
        found = cls._missing_(value) if found is None else found
        if found is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        if not isinstance(found, cls):
            fault = f"returned {found!r} instead of None or a valid member"
            raise TypeError(f"error in {cls.__name__}._missing_: {fault}")
        return found

    @property
    def __members__(cls: Any) -> Any:
        return type(vars(cls))(cls._member_map_)

    def __getitem__(cls: Any, name: str) -> Any:
        return cls._member_map_[name]

    def __iter__(cls: Any) -> Any:
        return iter(cls._members_)

    def __reversed__(cls: Any) -> Any:
        return reversed(cls._members_)

    def __len__(cls: Any) -> int:
        return len(cls._members_)

    def __bool__(cls) -> bool:
        return True

    def __contains__(cls: Any, member: Any) -> bool:
        if not isinstance(member, Enum):
            kind = type(member).__qualname__
            raise TypeError(f"unsupported operand type(s) for 'in': '{kind}' and 'EnumType'")
        return isinstance(member, cls)

    def __repr__(cls) -> str:
        return f"<enum {cls.__name__!r}>"

    def __getattr__(cls, name: str) -> Any:
        raise AttributeError(name)

    def __setattr__(cls: Any, name: str, value: Any) -> None:
        if name in cls._member_map_:
            raise AttributeError(f"cannot reassign member {name!r}")
        type.__setattr__(cls, name, value)

    def __delattr__(cls: Any, name: str) -> None:
        if name in cls._member_map_:
            raise AttributeError(f"{cls.__name__!r} cannot delete member {name!r}.")
        type.__delattr__(cls, name)


EnumMeta = EnumType


def _define(base: Any, title: str, names: Any, start: int) -> Any:
    members: dict[str, Any] = {}
    for it in names.items() if isinstance(names, dict) else names:
        if isinstance(it, str):
            members[it] = base._generate_next_value_(it, start, len(members), list(members.values()))
        else:
            members[it[0]] = it[1]
    return type(title, (base,), members)


class Enum:
    __governor__ = EnumType

    def __new__(cls: Any, value: Any) -> Any:
        return cls(value)

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: Any) -> Any:
        numbers = [it for it in last_values if isinstance(it, (int, float))]
        if not numbers:
            return start
        return (max(numbers) if len(numbers) == len(last_values) else numbers[-1]) + 1

    @classmethod
    def _missing_(cls, value: Any) -> Any:
        return None

    def __repr__(self: Any) -> str:
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __str__(self: Any) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("name", "value"):
            raise AttributeError(f"<enum 'Enum'> cannot set attribute {name!r}")
        object.__setattr__(self, name, value)

    def __copy__(self) -> Any:
        return self

    def __deepcopy__(self, memo: Any) -> Any:
        return self


class IntEnum(int, Enum):
    __str__ = int.__repr__
    __format__: Any = int.__format__


class StrEnum(str, Enum):
    __str__ = str.__str__
    __format__: Any = str.__format__

    def __new__(cls, *values: Any) -> Any:
        if len(values) == 1 and not isinstance(values[0], str):
            raise TypeError(f"{values[0]!r} is not a string")
        return str.__new__(cls, *values)

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: Any) -> Any:
        return name.lower()


def unique(enumeration: Any) -> Any:
    pairs = enumeration._member_map_.items()
    aliases = ", ".join([f"{name} -> {it._name_}" for name, it in pairs if name != it._name_])
    if aliases:
        raise ValueError(f"duplicate values found in {enumeration!r}: {aliases}")
    return enumeration
