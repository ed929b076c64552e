late = [lambda: i for i in range(3)]
early = [lambda i=i: i for i in range(3)]
print([f() for f in late], [f() for f in early])

def build():
    made = []
    for n in range(3):
        made.append(lambda: n)
    n = "last"
    return made

print([f() for f in build()])
