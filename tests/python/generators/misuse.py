def leaks():
    yield next(iter([]))

def reenters():
    yield next(g)

for make in (leaks, reenters):
    g = make()
    try:
        list(g)
    except (RuntimeError, ValueError) as e:
        print(repr(e), repr(e.__cause__))
