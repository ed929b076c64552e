"""Caches on ordered dictionaries."""

from collections import OrderedDict, deque
import random

class LRUCache:
    def __init__(self, capacity):
        self.capacity = capacity
        self.data = OrderedDict()
        self.hits = self.misses = 0
    def get(self, key, default=None):
        if key not in self.data:
            self.misses += 1
            return default
        self.hits += 1
        self.data.move_to_end(key)
        return self.data[key]
    def put(self, key, value):
        self.data[key] = value
        self.data.move_to_end(key)
        if len(self.data) > self.capacity:
            self.data.popitem(last=False)

class Fifo(LRUCache):
    def __init__(self, capacity):
        super().__init__(capacity)
        self.order = deque()
        self.data = {}
    def get(self, key, default=None):
        try:
            value = self.data[key]
        except KeyError:
            self.misses += 1
            return default
        self.hits += 1
        return value
    def put(self, key, value):
        self.data[key] = value
        self.order.append(key)
        while len(self.data) > self.capacity:
            del self.data[self.order.popleft()]

random.seed(3)
keys = [f"user:{int(abs(random.gauss(0, 600)))}" for _ in range(100000)]
for cls in (LRUCache, Fifo):
    for size in (10, 100, 500, 1000, 2000, 3000):
        cache = cls(size)
        for key in keys:
            if cache.get(key) is None:
                cache.put(key, len(key))
        print("%-10s %5d %6.2f%%" % (cls.__name__, size, 100 * cache.hits / len(keys)))
