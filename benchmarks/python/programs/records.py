"""A shortest path over dataclasses that are hashed and ordered."""

import heapq, random
from dataclasses import dataclass, field
@dataclass(frozen=True)
class Pos:
    x: int
    y: int
    def __add__(self, o): return Pos(self.x + o.x, self.y + o.y)
@dataclass(order=True)
class Entry:
    cost: int
    pos: Pos = field(compare=False)
random.seed(1)
cost = {Pos(x, y): random.randint(1, 9) for x in range(150) for y in range(150)}
for start in (Pos(0, 0), Pos(70, 70)):
    best, heap = {start: 0}, [Entry(0, start)]
    while heap:
        e = heapq.heappop(heap)
        for d in (Pos(0, 1), Pos(1, 0), Pos(0, -1), Pos(-1, 0)):
            n = e.pos + d
            if n in cost and e.cost + cost[n] < best.get(n, 1e9):
                best[n] = e.cost + cost[n]; heapq.heappush(heap, Entry(cost=best[n], pos=n))
    print(max(best.items(), key=lambda kv: kv[1]))
