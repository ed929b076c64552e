def inner():
    got = yield "first"
    try:
        yield f"got {got}"
    except KeyError:
        yield "caught inside"
    return 42

def outer():
    result = yield from inner()
    yield from [result, "list"]
    yield (yield from "ab")

g = outer()
print(next(g), g.send("x"), g.throw(KeyError()), list(g))
