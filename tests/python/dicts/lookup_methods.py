d = {"a": 1}
print(d.get("a"), d.get("b"), d.get("b", 0))
print(d.setdefault("a", 5), d.setdefault("b"))
d.setdefault("c", []).append(1)
print(d.pop("a"), d.pop("a", "gone"), d)
for action in (lambda: d["x"], lambda: d.pop((1, 2)), {}.popitem):
    try:
        action()
    except KeyError as e:
        print(e, e.args)
