def average():
    total = count = 0
    while True:
        value = yield total / count if count else None
        total += value
        count += 1

g = average()
try:
    g.send(1)
except TypeError as e:
    print(e)
print(g.send(None), g.send(10), g.send(5), g.send(0))
