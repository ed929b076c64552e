def see(v):
    print("see", v)
    return v

print(see(1) < see(2) <= see(2) != see(3))
print(see(2) < see(1) < see(9))
x = 5
print(0 <= x < 10, 1 < x > 2)
print(x in [5] == [5])
print(x is not None is None)
