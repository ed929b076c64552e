class Pair:
    def __init__(self, a, b):
        self.a, self.b = a, b

def run():
    kept, previous, total = [], Pair(0, 0), 0
    for i in range(200):
        p = Pair(i, previous.a)
        if i % 70 == 69:
            kept.append(p)
        previous.b = -previous.b
        total += p.a + p.b
        previous = p
    return total, [(p.a, p.b) for p in kept]

print(run())
