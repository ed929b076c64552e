class Bag:
    @property
    def broken(self):
        raise KeyError("not an AttributeError")

b = Bag()
setattr(b, "a" + "b", 1)
print(b.ab, getattr(b, "ab"), getattr(b, "cd", "default"))
delattr(b, "ab")
print(hasattr(b, "ab"), getattr("abc", "upper")(), hasattr([], "__len__"))
try:
    hasattr(b, "broken")
except KeyError as e:
    print(e)
