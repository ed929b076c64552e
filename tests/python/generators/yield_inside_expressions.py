def build():
    items = [(yield "a"), 10 + (yield "b") * (yield "c")]
    table = {(yield "key"): (yield "value")}
    print(items, table, max((yield "x"), (yield "y")))

g = build()
print(next(g))
try:
    for n in range(1, 20):
        print(g.send(n))
except StopIteration:
    print("stopped at", n)
