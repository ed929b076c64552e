class Box:
    pass

box, d = Box(), {}
for box.value, d["k"] in [(1, 2), (3, 4)]:
    print(box.value, d)
for i, (a, b) in enumerate(zip("ab", "cd"), 1):
    print(i, a, b)
for x in 1, *[2, 3]:
    print(x)
