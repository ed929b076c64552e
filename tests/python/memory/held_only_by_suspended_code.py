def remember(n):
    data = [str(n)] * 2
    return lambda: data

def suspended(n):
    for item in [f"{n}a", f"{n}b"]:
        yield item

closures = [remember(n) for n in range(3)]
generators = [suspended(n) for n in range(3)]
methods = [f"text {n}".upper for n in range(3)]
iterators = [iter({f"k{n}": 0}.items()) for n in range(3)]
print([next(g) for g in generators])
for i in range(300):
    garbage = [i, str(i)]
print([f() for f in closures + methods])
print([next(g) for g in generators + iterators])
