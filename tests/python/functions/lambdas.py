compose = lambda f, g: lambda *a: f(g(*a))
print(compose(str, max)(1, 5, 2))
print((lambda: None)())
print((lambda a, b=2, *c, d=4: (a, b, c, d))(1))
fix = lambda f: (lambda x: x(x))(lambda x: f(lambda n: x(x)(n)))
print(fix(lambda go: lambda n: n * go(n - 1) if n else 1)(10))
table = {"+": lambda a, b: a + b, "max": max}
for name, f in table.items():
    print(name, f(2, 3))
print(compose.__name__)
