from collections import deque

window = deque(maxlen=3)
for n in range(5):
    window.append(n)
    print(window, sum(window))
ring = deque(range(6))
ring.rotate(2)
print(ring)
ring.rotate(-9)
ring.remove(3)
ring[1] = 0
print(ring, ring.count(0), ring.index(5), ring == ring.copy())
