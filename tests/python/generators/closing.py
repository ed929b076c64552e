def tidy(stubborn):
    try:
        yield 1
    except GeneratorExit:
        print("asked to stop")
        if stubborn:
            yield 2
    print("end")

tidy(False).close()
for stubborn in (False, True):
    g = tidy(stubborn)
    next(g)
    try:
        g.close()
    except RuntimeError as e:
        print(e)
    print(list(g))
