import random

random.seed(2024)
print([random.randint(1, 6) for _ in range(15)])
print([random.randrange(8) for _ in range(10)])
print(random.randrange(-50, 50), random.randrange(100, 0, -7))
print(random.randint(5, 5), random.randrange(10**25))
try:
    random.randrange(0)
except ValueError as e:
    print(e)
