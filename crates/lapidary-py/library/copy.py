"""Shallow and deep copies."""

from _collections import deque  # type: ignore[import-not-found]
from typing import Any

__all__ = ["copy", "deepcopy"]


class _Sample:
    def __call__(self) -> None:
        pass


_ATOMS = {type(None), bool, int, float, str, bytes, range, slice, type, property}
_ATOMS |= {type(...), type(len), type(lambda: 0)}
_CONTAINERS = (list, dict, set, bytearray)
_HOOKS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
_METHOD: Any = type(_Sample().__call__)
_NATIVE = ("builtins", "array", "functools", "itertools", "_io", "_random")


def _same(value: Any) -> Any:
    return value


def _blank(original: Any, convert: Any) -> Any:
    """A new object of the same class, with only the parts that cannot be added later."""
    kind: Any = type(original)
    if hasattr(kind, "__getnewargs__"):
        return kind.__new__(kind, *convert(original.__getnewargs__()))
    if isinstance(original, BaseException):
        return kind(*convert(original.args))
    if isinstance(original, deque):
        return kind((), original.maxlen)
    for base in (tuple, frozenset):
        if isinstance(original, base):
            return base.__new__(kind, [convert(item) for item in original])  # type: ignore[arg-type]
    if isinstance(original, _CONTAINERS) or hasattr(kind, "__setstate__"):
        return kind.__new__(kind)
    if any(base.__module__ in _NATIVE for base in kind.__mro__[:-1]):
        raise NotImplementedError(f"copying a '{kind.__name__}' object is not supported")
    return kind.__new__(kind)


def _attributes(original: Any) -> dict[str, Any]:
    names = [name for base in type(original).__mro__ for name in getattr(base, "__slots__", ())]
    state = {name: getattr(original, name) for name in names if hasattr(original, name)}
    return state | getattr(original, "__dict__", {})


def _rebuild(original: Any, convert: Any, memo: dict[int, Any]) -> Any:
    """A new object of the same class, whose parts went through `convert`."""
    kind = type(original)
    if kind is _METHOD:
        return _METHOD(original.__func__, convert(original.__self__))
    own = {name for base in kind.__mro__[:-1] for name in _HOOKS if name in vars(base)}
    if "__reduce__" in own or "__reduce_ex__" in own:
        raise NotImplementedError("copying by __reduce__ is not supported")
    made = memo[id(original)] = _blank(original, convert)
    state = original.__getstate__() if "__getstate__" in own else _attributes(original)
    if "__setstate__" in own:
        made.__setstate__(convert(state))
    else:
        for name, value in state.items():
            object.__setattr__(made, name, convert(value))
    if isinstance(original, dict):
        for key, value in original.items():
            made[convert(key)] = convert(value)
    elif isinstance(original, set):
        made.update([convert(item) for item in original])
    elif isinstance(original, (list, bytearray, deque)):
        made.extend([convert(item) for item in original])
    return made


def copy(x: Any) -> Any:
    kind = type(x)
    if kind in _ATOMS or kind is tuple or kind is frozenset:
        return x
    if kind in _CONTAINERS:
        return x.copy()
    return x.__copy__() if hasattr(kind, "__copy__") else _rebuild(x, _same, {})


def _deep(x: Any, memo: dict[int, Any]) -> Any:
    kind = type(x)
    if kind in _ATOMS:
        return x
    key = id(x)
    if key in memo:
        return memo[key]
    made: Any
    if kind is list:
        made = memo[key] = []
        for item in x:
            made.append(_deep(item, memo))
    elif kind is dict:
        made = memo[key] = {}
        for name, item in x.items():
            made[_deep(name, memo)] = _deep(item, memo)
    elif kind is tuple:
        items = [_deep(item, memo) for item in x]
        made = memo.setdefault(key, x if all(a is b for a, b in zip(x, items)) else tuple(items))
    elif hasattr(x, "__deepcopy__"):
        made = memo[key] = x.__deepcopy__(memo)
    else:
        made = _rebuild(x, lambda part: _deep(part, memo), memo)
    # So that no other object gets its address meanwhile.
    memo[~key] = x
    return made


def deepcopy(x: Any, memo: dict[int, Any] | None = None) -> Any:
    return _deep(x, {} if memo is None else memo)
