class A: pass
class B(A): pass

for value in (True, 1, 1.0, "s", None, B(), B):
    print([isinstance(value, k) for k in (int, (float, str), A, type, object)])
print(issubclass(B, A), issubclass(A, B), issubclass(bool, (str, int)))
try:
    isinstance(1, 1)
except TypeError as e:
    print(e)
