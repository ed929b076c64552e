import sys


def leaf(mode):
    sent = yield "first"
    sent = yield sent, sys.exc_info()[0], top.gi_running
    if mode == "raise":
        raise KeyError(sent)
    elif mode == "stop":
        raise StopIteration
    elif mode == "reenter":
        next(top)
    return sent


def relay(depth, inner):
    try:
        if depth == 2:
            try:
                raise OSError
            except OSError:
                result = yield from relay(1, inner)
        else:
            result = yield from (relay(depth - 1, inner) if depth else inner)
    except KeyError as error:
        if depth != 3:
            raise
        trace, lines = error.__traceback__, []
        while trace:
            lines.append(trace.tb_lineno)
            trace = trace.tb_next
        result = lines, repr(error.__context__)
    if depth % 2:
        yield depth, result
    return result


for depth in (1, 5):
    for mode in ("return", "raise", "stop", "reenter", "throw", "close", "steal"):
        inner = leaf(mode)
        top = relay(depth, inner)
        try:
            print(mode, next(top), top.send(1), top.gi_running)
            if mode == "throw":
                print(top.throw(KeyError(0)))
            elif mode == "close":
                top.close()
            elif mode == "steal":
                print(list(inner))
            print(top.send(2), list(top))
        except Exception as error:
            print(repr(error), list(top))


def endless():
    yield 1
    yield from endless()


try:
    sum(endless())
except RecursionError:
    print("too deep")
