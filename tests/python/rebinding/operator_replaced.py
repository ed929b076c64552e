class N:
    def __add__(self, other):
        return 1

def run(n):
    return sum(n + i for i in range(50)), bool(n)

n = N()
print(run(n))
n.__add__ = lambda other: 99
print(run(n))
N.__add__ = lambda self, other: other
N.__len__ = lambda self: 0
print(run(n))
del N.__add__
try:
    run(n)
except TypeError as e:
    print(e)
