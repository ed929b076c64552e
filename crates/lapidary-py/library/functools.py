"""Functions on functions."""

from _collections import _move, _pop  # type: ignore[import-not-found]
from collections import namedtuple
from typing import Any

_ABSENT = object()


def reduce(function: Any, iterable: Any, total: Any = _ABSENT, /) -> Any:
    for item in iterable:
        total = item if total is _ABSENT else function(total, item)
    if total is _ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total


class partial:
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        if not callable(func):
            raise TypeError("the first argument must be callable")
        if type(func) is partial:
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        self.func: Any = func
        self.args: Any = args
        self.keywords: Any = keywords

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if keywords or self.keywords:
            return self.func(*self.args + args, **self.keywords | keywords)
        if len(args) == 1 and len(self.args) == 1:
            return self.func(self.args[0], args[0])
        return self.func(*self.args + args)

    def __repr__(self) -> str:
        parts = [repr(part) for part in (self.func, *self.args)]
        parts += [f"{name}={value!r}" for name, value in self.keywords.items()]
        return f"functools.partial({', '.join(parts)})"


def update_wrapper(wrapper: Any, wrapped: Any) -> Any:
    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        if hasattr(wrapped, name):
            setattr(wrapper, name, getattr(wrapped, name))
    wrapper.__dict__.update(getattr(wrapped, "__dict__", {}))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any) -> Any:
    return lambda wrapper: update_wrapper(wrapper, wrapped)


def cmp_to_key(mycmp: Any) -> Any:
    class KeyWrapper:
        __slots__ = ("obj",)

        def __init__(self, obj: Any) -> None:
            self.obj = obj

        def __lt__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) < 0

        def __le__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) <= 0

        def __eq__(self, other: Any) -> Any:  # noqa: PYI032
            return mycmp(self.obj, other.obj) == 0

        def __ge__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) >= 0

        def __gt__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) > 0

    return KeyWrapper


def _derive(given: str, wanted: str) -> Any:
    """The comparison `wanted`, from `given` and equality."""
    is_opposite, takes_equal = given[2] != wanted[2], wanted[3] == "e"
    tests_equality = is_opposite != (given[3] != wanted[3])

    def compare(self: Any, other: Any) -> Any:
        answer = getattr(type(self), given)(self, other)
        if answer is NotImplemented:
            return answer
        if is_opposite:
            answer = not answer
        if not tests_equality:
            return answer
        return (answer or self == other) if takes_equal else (answer and self != other)

    compare.__name__ = wanted
    return compare


def total_ordering(cls: Any) -> Any:
    names = ["__lt__", "__le__", "__gt__", "__ge__"]
    defined = [it for it in names if getattr(cls, it, None) is not getattr(object, it, None)]
    if not defined:
        raise ValueError("must define at least one ordering operation: < > <= >=")
    for name in names:
        if name not in defined:
            setattr(cls, name, _derive(defined[0], name))
    return cls


def _cached(function: Any, maxsize: int | None, typed: bool) -> Any:
    results: dict[Any, Any] = {}
    hits = misses = 0

    def wrapper(*args: Any, **keywords: Any) -> Any:
        nonlocal hits, misses
        key: Any = (*args, _ABSENT, *keywords.items()) if keywords else args
        if typed:
            key += tuple([type(value) for value in (*args, *keywords.values())])
        elif len(key) == 1 and (type(key[0]) is int or type(key[0]) is str):
            key = key[0]
        result = _move(results, key, _ABSENT, True) if maxsize else results.get(key, _ABSENT)
        if result is not _ABSENT:
            hits += 1
            return result
        misses += 1
        result = results[key] = function(*args, **keywords) if keywords else function(*args)
        if maxsize is not None and len(results) > maxsize:
            _pop(results, False)
        return result

    def cache_clear() -> None:
        nonlocal hits, misses
        results.clear()
        hits = misses = 0

    made = update_wrapper(wrapper, function)
    made.cache_info = lambda: _CacheInfo(hits, misses, maxsize, len(results))
    made.cache_clear = cache_clear
    return made


_CacheInfo = namedtuple("CacheInfo", "hits misses maxsize currsize")  # type: ignore[name-match]


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return _cached(maxsize, 128, typed)
    return lambda function: _cached(function, maxsize and max(maxsize, 0), typed)


def cache(user_function: Any, /) -> Any:
    return _cached(user_function, None, False)


class cached_property:
    def __init__(self, func: Any) -> None:
        self.func = func

    def __set_name__(self, owner: type, name: str) -> None:
        self.attrname = name

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        value = instance.__dict__[self.attrname] = self.func(instance)
        return value
