import heapq
import random

def simulate(tills):
    rng = random.Random(11)
    free_at, clock, waits = [0.0] * tills, 0.0, []
    for _ in range(100):
        clock += rng.uniform(0, 2)
        start = max(clock, heapq.heappop(free_at))
        waits.append(start - clock)
        heapq.heappush(free_at, start + rng.uniform(1, 3))
    return sum(waits) / len(waits), max(waits)

for tills in (1, 2, 3):
    print("%d tills: mean wait %6.2f, longest %6.2f" % (tills, *simulate(tills)))
