import heapq
from collections import defaultdict

graph = defaultdict(list)
for a, b, cost in "ab4 ac1 cb2 bd5 cd8 de3 ce9 fg1".split():
    graph[a].append((b, int(cost)))
    graph[b].append((a, int(cost)))

def routes(start):
    best, heap = {}, [(0, start, start)]
    while heap:
        distance, node, path = heapq.heappop(heap)
        if node not in best:
            best[node] = distance, path
            for other, cost in graph[node]:
                heapq.heappush(heap, (distance + cost, other, path + other))
    return best

found = routes("a")
for node in sorted(graph):
    print(node, *found.get(node, (float("inf"), "-")))
