class Two:
    def __index__(self): return 2
    def __float__(self): return 2.5
    def __round__(self, digits=None): return ("round", digits)
    def __pos__(self): return "pos"
    def __invert__(self): return "invert"

t = Two()
print(int(t), float(t), round(t), round(t, 1), +t, ~t)
print("abcd"[t], [1, 2, 3][:t], list(range(t)), hex(t), "x" * t)
