from random import Random

a, b = Random(9), Random(9)
print(a.random() == b.random(), a.uniform(-1, 1))
state = a.getstate()
first = a.randint(0, 10**6)
a.setstate(state)
print(first, a.randint(0, 10**6))
print([round(b.gauss(10, 2), 9) for _ in range(3)])
print(round(b.expovariate(2), 9), round(b.normalvariate(0, 1), 9))
