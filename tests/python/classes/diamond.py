class A:
    def path(self):
        return "A"
class B(A):
    def path(self):
        return "B" + super().path()
class C(A):
    def path(self):
        return "C" + super().path()
class D(B, C):
    def path(self):
        return "D" + super().path()

print(D().path(), B().path(), super(B, D()).path())
print([c.__name__ for c in D.__mro__], D.__bases__)
