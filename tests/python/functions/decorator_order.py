def tag(name):
    print("make", name)
    def apply(f):
        print("apply", name)
        return lambda *a: f"<{name}>{f(*a)}</{name}>"
    return apply

@tag("b")
@tag("i")
def greet(who):
    return "hi " + who

print(greet("you"))
