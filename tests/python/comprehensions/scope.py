x = "outer"
print([x for x in x], x)

def scaled(k):
    i = "kept"
    return [i * k for i in range(3)], i

class Table:
    x = [1, 2]
    pairs = [(n, x) for n in x]

print(scaled(2), Table.pairs)
