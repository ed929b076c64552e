import heapq

heap = [9, 4, 7, 1, 8, 2, 2, 6]
heapq.heapify(heap)
print(heap)
heapq.heappush(heap, 3)
print(heap)
print(heapq.heappushpop(heap, 0), heapq.heapreplace(heap, 5), heap)
while heap:
    print(heapq.heappop(heap), heap)
try:
    heapq.heappop(heap)
except IndexError as e:
    print(e)
