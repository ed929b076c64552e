d = {}
for i in range(600):
    d[i * 1024] = i
    if i % 3 == 2:
        del d[(i - 1) * 1024]
print(len(d), sum(d.values()), list(d)[:5])
while len(d) > 3:
    del d[next(iter(d))]
d[0] = "back"
print(d)
