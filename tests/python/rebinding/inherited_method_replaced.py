class A:
    def name(self):
        return "a"
class B(A): pass
class C(B): pass

def run(c):
    seen = ""
    for i in range(100):
        if i == 60: A.name = lambda self: "A"
        if i == 70: B.name = lambda self: "B"
        if i == 80: C.name = lambda self: "C"
        if i == 90: del C.name, B.name
        seen += c.name()
    return seen

print(run(C()))
