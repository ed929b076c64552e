for x in (2.0, 0.75, -0.1, 1e20):
    print(x.is_integer())
    print(x.as_integer_ratio())
    print(x.hex(), float.fromhex(x.hex()))
x = 2.5
print(x.real, x.imag)
print(x.__add__(1))
print((3).__add__(x))
print(hash(2.0) == hash(2))
print({2: "two"}[2.0])
