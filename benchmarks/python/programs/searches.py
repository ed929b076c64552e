"""Searches of grids, puzzles and graphs."""

import heapq, random
from collections import deque, defaultdict
from itertools import combinations, permutations, product

random.seed(11)
W = H = 120
grid = [[random.randint(1, 9) for _ in range(W)] for _ in range(H)]
def neighbours(p):
    x, y = p
    for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        nx, ny = x + dx, y + dy
        if 0 <= nx < W and 0 <= ny < H:
            yield nx, ny
def dijkstra(start):
    dist, heap, seen = {start: 0}, [(0, start)], set()
    while heap:
        d, p = heapq.heappop(heap)
        if p in seen: continue
        seen.add(p)
        for q in neighbours(p):
            nd = d + grid[q[1]][q[0]]
            if nd < dist.get(q, float("inf")):
                dist[q] = nd
                heapq.heappush(heap, (nd, q))
    return dist
for s in ((0, 0), (60, 60), (119, 3), (5, 99)):
    print(max(dijkstra(s).items(), key=lambda kv: kv[1]))

def puzzle(start):
    goal, seen, q = "12345678_", {start}, deque([(start, 0)])
    while q:
        s, d = q.popleft()
        if s == goal: return d, len(seen)
        i = s.index("_")
        for j in (i - 3, i + 3, i - 1 if i % 3 else -1, i + 1 if i % 3 < 2 else -1):
            if 0 <= j < 9:
                t = list(s); t[i], t[j] = t[j], t[i]
                t = "".join(t)
                if t not in seen:
                    seen.add(t); q.append((t, d + 1))
print(puzzle("8672543_1"))

class Graph:
    def __init__(self): self.adj = defaultdict(set)
    def add(self, a, b): self.adj[a].add(b); self.adj[b].add(a)
    def __iter__(self): return iter(self.adj)
    def __getitem__(self, k): return self.adj[k]
    def cliques(self, r=frozenset(), p=None, x=None):
        p, x = set(self) if p is None else p, x or set()
        if not p and not x: yield r
        for v in sorted(p):
            yield from self.cliques(r | {v}, p & self[v], x & self[v])
            p.remove(v); x.add(v)
g = Graph()
for a, b in combinations(range(90), 2):
    if random.random() < .35: g.add(f"n{a}", f"n{b}")
print(max((len(c), sorted(c)) for c in g.cliques()))
d = {(a, b): random.randint(1, 99) for a, b in product("ABCDEFGH", repeat=2)}
print(min((sum(d[e] for e in zip(p, p[1:])), p) for p in permutations("ABCDEFGH")))
