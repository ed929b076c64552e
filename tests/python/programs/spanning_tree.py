import random

random.seed(3)
parent = list(range(10))

def find(x):
    while parent[x] != x:
        parent[x] = parent[parent[x]]
        x = parent[x]
    return x

edges = sorted((random.randint(1, 50), a, b) for a in range(10) for b in range(a))
tree = []
for weight, a, b in edges:
    if find(a) != find(b):
        parent[find(a)] = find(b)
        tree.append((weight, a, b))
print(sum(w for w, *_ in tree), tree)
