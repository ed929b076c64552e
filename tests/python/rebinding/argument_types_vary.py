def twice(x):
    return x + x

def smaller(a, b):
    return a if a < b else b

print(sum(twice(i) + smaller(i, 50) for i in range(200)))
for value in (1.5, True, 2**62, "ab", [0], (1,), b"x"):
    print(twice(value))
print(smaller(1, 1.5), smaller(2.0, 2), smaller("b", "a"))
