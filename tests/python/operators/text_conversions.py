class OnlyRepr:
    def __repr__(self):
        return "<repr>"

class Both(OnlyRepr):
    def __str__(self):
        return "str"

class Formats(Both):
    def __format__(self, spec):
        return f"format({spec})"

for x in (OnlyRepr(), Both(), Formats()):
    print(x, [x], f"{x} {x!s} {x!r}", "%s %r" % (x, x))
print(f"{x:any thing}")
