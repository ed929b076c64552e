def steps():
    print("started")
    yield 1
    print("resumed")
    yield
    print("finished")

g = steps()
print("created", iter(g) is g)
print(next(g))
print(next(g))
print(next(g, "empty"), next(g, "still empty"))
