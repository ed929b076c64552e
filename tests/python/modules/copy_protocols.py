import array
import copy
import heapq
from collections import Counter, OrderedDict, defaultdict, deque


class Fault(Exception):
    def __init__(self, code):
        self.code = code


class Machine:
    def __init__(self):
        self.action, self.ring = self.run, ([],)
        self.ring[0].append(self.ring)

    def run(self):
        return self


class Packed:
    def __getstate__(self):
        return [1]

    def __setstate__(self, state):
        self.restored = state


machine = copy.deepcopy(Machine())
print(machine.action() is machine, machine.ring[0][0] is machine.ring)
print(copy.copy(Fault(2)).code, copy.deepcopy(Packed()).restored)
print(copy.deepcopy([array.array("i", [1]), OrderedDict(a=[1]), defaultdict(list, a=[]), Counter("aa")]))
queue = same = deque([1, 2], 3)
queue *= 2
print(copy.deepcopy(same), copy.deepcopy({frozenset([1]): {2}}))
pairs = [(n * 37 % 11, n) for n in range(500)]
print(heapq.nlargest(3, pairs, key=lambda it: it[0]), heapq.nsmallest(3, pairs[::-1], key=lambda it: it[0]))
