def worker():
    yield 1
    return "result", 2

g = worker()
next(g)
for _ in range(2):
    try:
        next(g)
    except StopIteration as stop:
        print(stop.value, stop.args)
