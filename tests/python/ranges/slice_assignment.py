a = list(range(6))
a[1:3] = "xyz"
a[:0] = [-1]
a[-2:] = []
print(a)
a[::2] = range(3)
a[::-1] = a
a[2:3] = a
print(a)
try:
    a[::2] = [1]
except ValueError as e:
    print(e)
