def mixed(limit):
    total, exact, seen = 0.0, 1, []
    for n in range(limit):
        is_odd = n % 2 == 1
        try:
            total += (yield total * 1.5) or 0.25
            exact *= 1000003
            seen.append((yield exact if is_odd else -exact))
        except KeyError:
            total = "text" if is_odd else total
            yield total
            total = 1.0
        finally:
            seen.append(is_odd)
    return total, exact, seen


source = mixed(5)
print(next(source), source.send(2), source.send("a"), next(source), source.throw(KeyError()))
try:
    while True:
        print(source.send(3))
except StopIteration as stop:
    print(stop.value)
