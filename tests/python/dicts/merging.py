d = {"a": 1}
saved = d.copy()
d.update({"b": 2}, c=3)
d.update([("a", 0)])
print(d, saved)
print(saved | {"z": 1, "a": 9})
alias = d
d |= {"d": 4}
print(alias)
d.clear()
print(alias, bool(alias))
