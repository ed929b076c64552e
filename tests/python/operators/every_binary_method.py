class Spy:
    pass

for name in "add sub mul truediv floordiv mod pow lshift rshift and or xor divmod".split():
    for side in ("", "r"):
        setattr(Spy, f"__{side}{name}__", lambda self, other, tag=side + name: tag)

def everything(a, b):
    print(a + b, a - b, a * b, a / b, a // b, a % b, a**b)
    print(a << b, a >> b, a & b, a | b, a ^ b, divmod(a, b))

everything(Spy(), 1)
everything(1, Spy())
