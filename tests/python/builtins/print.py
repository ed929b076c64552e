print()
print(1, "a", None, 2.5, [b"x"])
print(1, 2, 3, sep="")
print("no newline", end="")
print(" then", "more", sep=None, end=None)
print(*range(3), sep=", ", end=".\n", flush=True)
print(print("inner"))

class Sink:
    def write(self, text):
        print(repr(text))

print("a", 1, file=Sink())
