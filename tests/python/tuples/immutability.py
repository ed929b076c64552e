t = (1, [2])
try:
    t[1] += [3]
except TypeError as e:
    print(e)
print(t)
u = t
u += (4,)
print(t, u)
try:
    del t[0]
except TypeError as e:
    print(e)
