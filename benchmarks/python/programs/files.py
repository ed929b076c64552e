"""Writes a file of numbers, and reads it in several ways."""

import sys
with open("nums.txt", "w") as f:
    for i in range(200000):
        f.write("%d %d item%d\n" % (i, i * 7919 % 10007, i % 100))
for _ in range(3):
    total = 0; names = set()
    with open("nums.txt") as f:
        for line in f:
            a, b, name = line.split()
            total += int(a) * int(b); names.add(name)
    with open("nums.txt") as f: lines = [l.strip() for l in f.readlines() if not l.startswith("#")]
    print(total, len(names), len(lines), len(open("nums.txt").read().splitlines()))
for i in range(200000): print(i, i * 0.5, "x")
