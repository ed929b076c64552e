import io
import sys
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
    suppress,
)


@contextmanager
def tag(name, swallows=(), raises=None):
    "Prints around a block."
    print("enter", name)
    try:
        yield name.upper()
    except swallows as error:
        print("swallowed", repr(error))
    finally:
        print("leave", name)
        if raises:
            raise raises


@contextmanager
def yields(count):
    for _ in range(count):
        with suppress(KeyError):
            yield


def attempt(manager, error=None):
    try:
        with manager as value:
            print("inside", value)
            if error:
                raise error
        print("went on")
    except BaseException as raised:
        while raised is not None:
            print("raised", repr(raised))
            raised = None if raised.__suppress_context__ else raised.__context__


for error in (None, KeyError("k"), StopIteration(1), RuntimeError("r"), SystemExit(2)):
    attempt(tag("a"), error)
    attempt(tag("b", swallows=Exception), error)
    attempt(tag("c", raises=ValueError("v")), error)
    attempt(suppress(LookupError, SystemExit), error)
    attempt(nullcontext(3), error)
attempt(yields(0))
attempt(yields(2))
attempt(yields(2), KeyError())


@tag("decorated")
def double(x):
    return 2 * x


print(double(1), double(x=2), double.__name__, tag.__name__, tag.__doc__)

with closing(io.StringIO()) as text, redirect_stdout(text), redirect_stderr(text):
    print("out")
    print("err", file=sys.stderr)
    kept = text.getvalue()
print(repr(kept), text.closed)
print(isinstance(text, AbstractContextManager), isinstance(1, AbstractContextManager))

for error in (None, KeyError("k")):
    for swallows in ((), Exception):
        stack = ExitStack()
        stack.callback(print, "called", "back", sep="-")
        print(stack.enter_context(tag("outer", raises=OSError("o"))))
        stack.enter_context(tag("middle", swallows))
        stack.push(lambda kind, error, traceback: print("saw", kind))
        stack.enter_context(tag("inner", raises=ValueError("i")))
        heir = stack.pop_all()
        stack.close()
        try:
            with heir:
                if error:
                    raise error
        except OSError as raised:
            print(repr(raised), repr(raised.__context__))
with ExitStack() as stack:
    stack.enter_context(suppress(TypeError))
    stack.enter_context(1)
print("done")
