class Key:
    def __init__(self, n):
        self.n = n
    def __hash__(self):
        return self.n % 2
    def __eq__(self, other):
        return self.n == other.n

d = {Key(i): i for i in range(20)}
del d[Key(4)]
print(d[Key(18)], Key(4) in d, len(d))
print(len({Key(1), Key(1), Key(3)}))
