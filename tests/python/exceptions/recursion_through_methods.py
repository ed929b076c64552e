class Loop:
    @property
    def value(self):
        return self.value
    def __repr__(self):
        return repr([self])
    def __add__(self, other):
        return self + other

a, b = [], []
a.append(a)
b.append(b)
for action in (lambda: Loop().value, lambda: repr(Loop()), lambda: Loop() + 1, lambda: a == b):
    try:
        action()
    except RecursionError:
        print("RecursionError")
