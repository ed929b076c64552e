class Thing:
    pass

things = []
for n in range(12):
    t = Thing()
    for k in range(n):
        setattr(t, f"pad{k}", -1)
    t.value = n
    if n % 3 == 2:
        del t.pad0
    things.append(t)
print(sum(t.value for _ in range(20) for t in things))
print([hasattr(t, "pad0") for t in things])
