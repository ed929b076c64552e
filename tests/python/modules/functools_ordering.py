from functools import cmp_to_key, total_ordering

@total_ordering
class Card:
    def __init__(self, rank):
        self.rank = rank
    def __eq__(self, other):
        return self.rank == other.rank
    def __lt__(self, other):
        return self.rank < other.rank

print(Card(1) <= Card(1), Card(1) >= Card(2), Card(3) > Card(2))
larger_first = cmp_to_key(lambda a, b: int(b + a) - int(a + b))
print(sorted(["3", "30", "34", "5", "9"], key=larger_first))
