import random

random.seed(4)
pick = random.choice
rows = [(pick([1, 1.0, 2]), pick([0, -0.0, 3]), pick(["same prefix a", "same prefix b"]), n % 3) for n in range(150)]
print(sorted(rows), sorted(rows, reverse=True)[::9])
print(sorted(row[: 1 + row[3]] for row in rows)[::7])
print(max([3, -9, 7]), min((3, -9, 7)), (1, "a") < (1, "a", 0), [1, 2.0] == [1, 2], (0.0,) >= (-0.0,))
try:
    sorted([(1, pick([1, "a"])) for _ in range(100)])
except TypeError:
    print("refused")
