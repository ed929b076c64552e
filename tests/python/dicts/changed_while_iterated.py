d = {1: 1, 2: 2}
for k in d:
    d[k] *= 10
print(d)
try:
    for k in d:
        d[k + 10] = 0
except RuntimeError as e:
    print(e)
for k in list(d):
    del d[k]
print(d)
