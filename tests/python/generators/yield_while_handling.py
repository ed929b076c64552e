def careful():
    try:
        try:
            raise KeyError("inside")
        except KeyError:
            yield "handling"
            raise
    finally:
        yield "cleaning"

g = careful()
print(next(g))
try:
    raise ValueError("outside")
except ValueError:
    print(next(g))
try:
    next(g)
except KeyError as e:
    print(repr(e))
