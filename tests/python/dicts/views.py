d = {"a": 1, "b": 2}
keys, values, items = d.keys(), d.values(), d.items()
d["c"] = 3
print(keys, values, items)
print(len(keys), "c" in keys, 3 in values, ("a", 2) in items)
print(sorted(keys & {"a", "z"}))
print(sorted(keys - ["a"]), sorted(keys | {"z"}))
print(keys == {"a", "b", "c"})
print(list(reversed(items)))
print(max(d, key=d.get), sum(values))
