def f(x):
    return "old"

class C:
    def m(self, x):
        return "old"

def swap_function():
    global f
    f = lambda x: "new"

def swap_method():
    C.m = lambda self, x: "new"

print(f(swap_function()), f(0))
print(C().m(swap_method()), C().m(0))
