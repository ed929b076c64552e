"""Functions on functions."""

from _functools import _lru_cache_wrapper, partial, reduce  # type: ignore[import-not-found]
from collections import namedtuple
from typing import Any

__all__ = [
    "cache",
    "cached_property",
    "cmp_to_key",
    "lru_cache",
    "partial",
    "partialmethod",
    "reduce",
    "singledispatch",
    "total_ordering",
    "update_wrapper",
    "wraps",
]

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")
WRAPPER_UPDATES = ("__dict__",)


def update_wrapper(
    wrapper: Any, wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES
) -> Any:
    for name in assigned:
        if name != "__annotations__" and hasattr(wrapped, name):
            setattr(wrapper, name, getattr(wrapped, name))
    for name in updated:
        getattr(wrapper, name).update(getattr(wrapped, name, {}))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES) -> Any:
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


class KeyWrapper:
    __slots__ = ("_compare", "obj")

    def __init__(self, compare: Any, obj: Any) -> None:
        self._compare, self.obj = compare, obj

    def __lt__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) < 0

    def __le__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) <= 0

    def __eq__(self, other: Any) -> Any:  # noqa: PYI032
        return self._compare(self.obj, other.obj) == 0

    def __ge__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) >= 0

    def __gt__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) > 0


def cmp_to_key(mycmp: Any) -> Any:
    return partial(KeyWrapper, mycmp)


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
    made = update_wrapper(_lru_cache_wrapper(function, maxsize, typed), function)  # type: ignore[call-arg]
    made.cache_info = lambda: _CacheInfo(*made._statistics())
    made.cache_parameters = lambda: {"maxsize": maxsize, "typed": typed}
    return made


_CacheInfo = namedtuple("CacheInfo", "hits misses maxsize currsize")  # type: ignore[name-match]


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return _cached(maxsize, 128, typed)
    return lambda function: _cached(function, maxsize and max(maxsize, 0), typed)


def cache(user_function: Any, /) -> Any:
    return _cached(user_function, None, False)


class partialmethod:
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        self.func, self.args, self.keywords = func, args, keywords

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return lambda this, /, *more, **named: self.__get__(this)(*more, **named)
        if hasattr(self.func, "__get__"):
            return partial(self.func.__get__(instance, owner), *self.args, **self.keywords)
        return partial(self.func, instance, *self.args, **self.keywords)


def singledispatch(func: Any) -> Any:
    registry: Any = {object: func}

    def dispatch(cls: type) -> Any:
        for base in cls.__mro__:
            if base in registry:
                return registry[base]

    def register(cls: Any, func: Any = None) -> Any:
        if not isinstance(cls, type):
            raise NotImplementedError("registering by an annotation is not supported")
        if func is None:
            return lambda func: register(cls, func)
        registry[cls] = func
        return func

    made = update_wrapper(lambda *args, **named: dispatch(type(args[0]))(*args, **named), func)
    made.dispatch, made.register, made.registry = dispatch, register, registry
    return made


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
