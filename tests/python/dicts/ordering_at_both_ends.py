import random
from collections import Counter, OrderedDict, defaultdict
from functools import lru_cache, partial

random.seed(3)
table, total = OrderedDict(), 0
for step in range(3000):
    number = random.randrange(60)
    key = [number << 20, (number, "a"), str(number), -number / 2][number % 4]
    action = random.randrange(8)
    if action < 3:
        table[key] = step
    elif action < 6 and key in table:
        table.move_to_end(key, last=action == 3)
    elif action == 6 and table and step % 3 == 0:
        total += table.popitem(last=step % 2 == 0)[1]
    elif action == 7:
        total += table.pop(key, 0)
    total = (total * 31 + sum(at * value for at, value in enumerate(table.values()))) % 1000003
print(total, table, list(reversed(table))[:3], dict(table) == table)
for action in (lambda: table.move_to_end((1, 2)), OrderedDict().popitem, {}.popitem):
    try:
        action()
    except KeyError as error:
        print(repr(error))
print({1: 2} | OrderedDict(a=1), {1: 2} | defaultdict(int, a=1), Counter({"a": True}))


class Clash:
    def __init__(self, number):
        self.number = number

    def __hash__(self):
        return 7

    def __eq__(self, other):
        return self.number == other.number


clashes = {Clash(n): n for n in range(40)}
for n in range(0, 40, 3):
    del clashes[Clash(n)]
print([clashes.get(Clash(n)) for n in range(42)], clashes.popitem()[1])


@lru_cache(3)
def square(n, by=1):
    return n * n * by


print([square(random.randrange(6)) for _ in range(40)], square(2, by=2), square.cache_info())
print(partial(max, 1)(2), partial(max, 1, 5)(2), partial(max, key=abs)(1, -2), partial(dict)(a=1))
