"""Context managers, apart from the asynchronous ones and `chdir`."""

import sys
from abc import ABC, abstractmethod
from functools import wraps
from typing import Any

__all__ = [
    "AbstractContextManager",
    "ContextDecorator",
    "ExitStack",
    "closing",
    "contextmanager",
    "nullcontext",
    "redirect_stderr",
    "redirect_stdout",
    "suppress",
]


def _is_manager(kind: type) -> bool:
    return all(getattr(kind, name, None) is not None for name in ("__enter__", "__exit__"))


class AbstractContextManager(ABC):
    def __enter__(self) -> Any:
        return self

    @abstractmethod
    def __exit__(self, kind: object, error: object, traceback: object) -> Any:
        return None

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        return (cls is AbstractContextManager and _is_manager(other)) or NotImplemented

    def __class_getitem__(cls, item: Any) -> Any:
        return cls


class ContextDecorator:
    def _for_call(self) -> Any:
        return self

    def __call__(self, func: Any) -> Any:
        @wraps(func)
        def inner(*args: Any, **named: Any) -> Any:
            with self._for_call():
                return func(*args, **named)

        return inner


class _GeneratorContextManager(AbstractContextManager, ContextDecorator):
    def __init__(self, function: Any, args: Any, named: Any) -> None:
        self.gen, self._call = function(*args, **named), (function, args, named)

    def _for_call(self) -> Any:
        return _GeneratorContextManager(*self._call)

    def __enter__(self) -> Any:
        for item in self.gen:
            return item
        raise RuntimeError("generator didn't yield") from None

    def __exit__(self, *ending: object) -> bool:
        return self._finish(*ending)

    def _finish(self, kind: Any, error: Any, traceback: Any) -> bool:
        if kind is None:
            for _ in self.gen:
                raise RuntimeError("generator didn't stop")
            return False
        error = kind() if error is None else error
        try:
            self.gen.throw(error)
        except BaseException as raised:
            # A generator turns a `StopIteration` that passes through it into another error.
            is_turned = isinstance(error, StopIteration) and isinstance(raised, RuntimeError)
            if raised is error or (is_turned and raised.__cause__ is error):
                error.with_traceback(traceback)  # type: ignore[union-attr]
                return False
            if isinstance(raised, StopIteration):
                return True
            raise
        raise RuntimeError("generator didn't stop after throw()")


def contextmanager(func: Any) -> Any:
    @wraps(func)
    def helper(*args: Any, **named: Any) -> Any:
        return _GeneratorContextManager(func, args, named)

    return helper


class nullcontext(AbstractContextManager):
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result

    def __exit__(self, *ending: object) -> None:
        pass


class closing(AbstractContextManager):
    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __enter__(self) -> Any:
        return self.thing

    def __exit__(self, *ending: object) -> None:
        self.thing.close()


class suppress(AbstractContextManager):
    def __init__(self, *exceptions: Any) -> None:
        self._classes = exceptions

    def __enter__(self) -> None:
        pass

    def __exit__(self, *ending: object) -> bool:
        kind: Any = ending[0]
        return kind is not None and issubclass(kind, self._classes)


class redirect_stdout(AbstractContextManager):
    def __init__(self, new_target: Any) -> None:
        self._target = new_target
        self._replaced: list[Any] = []

    def _swap(self, stream: Any) -> Any:
        old, sys.stdout = sys.stdout, stream
        return old

    def __enter__(self) -> Any:
        self._replaced.append(self._swap(self._target))
        return self._target

    def __exit__(self, *ending: object) -> None:
        self._swap(self._replaced.pop())


class redirect_stderr(redirect_stdout):
    def _swap(self, stream: Any) -> Any:
        old, sys.stderr = sys.stderr, stream
        return old


def _rechain(raised: BaseException, handled: Any, earlier: Any) -> None:
    """Makes it seem that `earlier` was being handled, and not `handled`, when something raised."""
    link: Any = raised
    while link.__context__ is not None and link.__context__ is not earlier:
        if link.__context__ is handled:
            link.__context__ = earlier
            return
        link = link.__context__


class ExitStack(AbstractContextManager):
    def __init__(self) -> None:
        self._exits: list[Any] = []

    def enter_context(self, cm: Any) -> Any:
        kind = type(cm)
        if not _is_manager(kind):
            name = f"{kind.__module__}.{kind.__qualname__}"
            raise TypeError(f"'{name}' object does not support the context manager protocol")
        entered = kind.__enter__(cm)
        self.push(cm)
        return entered

    def push(self, exit: Any) -> Any:
        method = getattr(type(exit), "__exit__", None)
        self._exits.append(exit if method is None else lambda *ending: method(exit, *ending))
        return exit

    def callback(self, callback: Any, /, *args: Any, **named: Any) -> Any:
        def call(*ending: object) -> None:
            callback(*args, **named)

        self._exits.append(call)
        return callback

    def pop_all(self) -> Any:
        heir = type(self)()
        heir._exits, self._exits = self._exits, []
        return heir

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __exit__(self, *ending: object) -> bool:
        handled, has_failed, is_swallowed = sys.exc_info()[1], ending[0] is not None, False
        pending = None
        while self._exits:
            try:
                if self._exits.pop()(*ending):
                    ending, pending, is_swallowed = (None, None, None), None, True
            except BaseException as raised:  # noqa: BLE001
                _rechain(raised, handled, ending[1])
                ending, pending = (type(raised), raised, raised.__traceback__), raised
        if pending is not None:
            context = pending.__context__
            try:
                raise pending
            finally:
                pending.__context__ = context
        return has_failed and is_swallowed
