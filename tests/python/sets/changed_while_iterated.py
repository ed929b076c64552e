s = set(range(200))
for n in list(s):
    if n % 50:
        s.remove(n)
print(sorted(s))
try:
    for n in s:
        s.add(n + 1)
except RuntimeError as e:
    print(e, len(s))
