import random

for seed in (0, 1, 42, -42, 2**32, 2**70 + 1):
    random.seed(seed)
    print(random.random(), random.random())
random.seed(7)
for _ in range(700):
    last = random.random()
print(last)
print([random.getrandbits(n) for n in (1, 8, 32, 33, 64, 100)])
