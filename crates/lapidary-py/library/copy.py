"""Shallow and deep copies."""

from typing import Any

_IMMUTABLE = (type(None), bool, int, float, str, bytes, range, type, type(len), type(lambda: 0))
_NATIVE = ("builtins", "array", "itertools", "_io", "_random")
_CONTAINERS = (list, dict, set, bytearray)


def _same(value: Any) -> Any:
    return value


def _rebuild(original: Any, convert: Any, memo: dict[int, Any]) -> Any:
    """A new object of the same class, whose parts went through `convert`."""
    kind: Any = type(original)
    if isinstance(original, (tuple, frozenset)):
        items = [convert(item) for item in original]
        if all(new is old for new, old in zip(items, original)):
            return original
        base: Any = tuple if isinstance(original, tuple) else frozenset
        return memo.get(id(original)) or base.__new__(kind, items)
    is_queue = "collections.deque" in repr(kind.__mro__)
    is_plain = all(it.__module__ not in _NATIVE for it in kind.__mro__[:-1])
    if not (is_plain or is_queue or isinstance(original, _CONTAINERS)):
        raise NotImplementedError(f"copying a '{kind.__name__}' object is not supported")
    made = memo[id(original)] = kind((), original.maxlen) if is_queue else kind.__new__(kind)
    for name in [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]:
        if hasattr(original, name):
            object.__setattr__(made, name, convert(getattr(original, name)))
    for name, value in getattr(original, "__dict__", {}).items():
        object.__setattr__(made, name, convert(value))
    if isinstance(original, dict):
        for key, value in original.items():
            made[convert(key)] = convert(value)
    elif is_queue or isinstance(original, _CONTAINERS):
        (made.update if isinstance(original, set) else made.extend)([convert(it) for it in original])
    return made


def copy(x: Any) -> Any:
    if type(x) in _IMMUTABLE:
        return x
    if type(x) in _CONTAINERS:
        return x.copy()
    return x.__copy__() if hasattr(x, "__copy__") else _rebuild(x, _same, {})


def deepcopy(x: Any, memo: dict[int, Any] | None = None) -> Any:
    if type(x) in _IMMUTABLE:
        return x
    seen = {} if memo is None else memo
    if id(x) not in seen:
        # So that no other object gets its address meanwhile.
        seen.setdefault(id(seen), []).append(x)
        if hasattr(x, "__deepcopy__"):
            seen[id(x)] = x.__deepcopy__(seen)
        else:
            seen[id(x)] = _rebuild(x, lambda part: deepcopy(part, seen), seen)
    return seen[id(x)]
