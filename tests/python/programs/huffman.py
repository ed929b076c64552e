import heapq
from collections import Counter

text = "she sells sea shells"
heap = [(n, c, {c: ""}) for c, n in Counter(text).items()]
heapq.heapify(heap)
while len(heap) > 1:
    (n, a, left), (m, b, right) = heapq.heappop(heap), heapq.heappop(heap)
    codes = {c: "0" + s for c, s in left.items()} | {c: "1" + s for c, s in right.items()}
    heapq.heappush(heap, (n + m, a + b, codes))
bits = "".join(map(codes.get, text))
print(sorted(codes.items()), len(bits), hex(int(bits, 2)))
letters, pending = {s: c for c, s in codes.items()}, ""
for bit in bits:
    pending += bit
    if pending in letters:
        print(letters[pending], end="")
        pending = ""
print()
